// What each part of a recalled item's score means. A test fails when the search gives a signal that is not here.

export const SIGNALS = {
  // Of a passage of a message, or a memory.
  meaning: "How close it is to the question in meaning, compared with the rest of this scope.",
  words: "It has words of the question. Rare words count for more.",
  exact_code: "It has a code from the question, such as an order number.",
  all_words: "It has every keyword of the question.",
  like_the_best: "How much it resembles the three best matches, so that the rest of their topic is found too.",
  words_leading_up: "Words of the question are in it, or in the two passages before it.",
  words_nearby: "Words of the question are in it, or were said shortly before or after it.",
  meaning_nearby: "How close it, or something said around it, is to the question in meaning.",
  like_the_best_nearby: "How much it, or something said around it, resembles the three best matches.",
  answers_words: "It answers an earlier question that had the same words.",
  by_subject: "It was said by the person whom the question is mainly about.",
  by_named_author: "It was said by someone whom the question names.",
  in_named_time: "It is from the time that the question names.",
  soon_after_named_time: "It was said soon after the time that the question names, and may tell of it.",
  has_what_is_asked:
    "It has the kind of thing asked for: a time for “when”, a name for “who”, a number for “how many”.",
  about_self: "The speaker talks about themselves.",
  about_listener: "It is about the one spoken to, and so tells less about the speaker.",
  preference: "It states a like or a dislike.",
  instruction: "It tells the bot how to behave.",
  tells_when: "It says when something happened.",
  asks: "It is a question, and those seldom hold an answer.",
  by_assistant: "The bot said it, and the user's own words count for more.",
  continues: "It is from further down in a long message.",
  long: "It is long, and long texts match more often by chance.",
  short: "It is short, so what matches is much of what it says.",
  memory: "It is a fact or a note, which counts for more than a message.",
  same_message: "Another part of the same message ranks higher.",
  // Of a fact, event or plan, for a question that many of them answer together.
  on_the_subject: "How well it, its other versions or the message that it came from match the question.",
  stands_out: "It is unlike this scope's routine entries.",
  has_changed: "It is a version of a value that has changed.",
  in_this_thread: "It comes from the thread in which the question is asked.",
  // A label, which weighs nothing.
  outdated: "It no longer holds, and the prompt marks it so.",
};
