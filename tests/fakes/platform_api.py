"""What the stand-ins for the chat platforms' APIs share."""

import json
from collections import deque

from threadkeep_local.loopback import LoopbackServer


def utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


class PlatformApi(LoopbackServer):
    """`posts` holds the bodies that were accepted, and `refused` the reasons why others broke the platform's rules.

    `next_posts` takes faults for the coming posts: a Response, a callable that returns one, or None for no fault.
    `optional_methods`, if set, is the Response to every call but the one that posts.
    """

    def __init__(self):
        super().__init__(self.serve)
        self.posts = []
        self.refused = []
        self.attempts = 0
        self.optional_methods = None
        self.next_posts = deque()

    def serve(self, request):
        raise NotImplementedError

    def text_of(self, post):
        raise NotImplementedError

    def refusal(self, reason):
        raise NotImplementedError

    @property
    def texts(self):
        return [self.text_of(post) for post in self.posts]

    def take_post(self, request, broken_rule, accepted):
        self.attempts += 1
        fault = self.next_posts.popleft() if self.next_posts else None
        if response := fault() if callable(fault) else fault:
            return response
        post = json.loads(request.body)
        if reason := broken_rule(post):
            self.refused.append(reason)
            return self.refusal(reason)
        self.posts.append(post)
        return accepted
