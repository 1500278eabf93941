"""No text of another system's file is dropped, and no two people are merged, without a word."""

import json

import pytest

from tests.cli.test_transfer_commands import lines


def jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


REMARKS = "user_id,role,content,note\nana,user,Hi,rude\nana,assistant,Hello,NULL\n"
CONTACTS = "account_id,contact_id,fact\nacme,1,Rows\nacme,2,Runs\n"
TENANTS = "tenant,user_id,fact\na,1,Rows\nb,1,Runs\n"
AGENTS = "user_id,agent_id,memory\nana,doctor,Rows\nana,tutor,Runs\n"
BOT_MEMORY = jsonl(
    *({"user_id": "ana", "memory": text, "role": role} for text, role in [("Rows", "user"), ("Is a bot", "assistant")])
)
NESTED = jsonl(*({"memory": "Rows", "metadata": {"userId": user}} for user in "ab"))
ANONYMOUS = "user_id,session_id,role,text\nanonymous,1,user,Hi\nanonymous,2,user,Yo\n"
HELP_DESK = (
    "conversation_id,contact_id,sender_type,content,private\n"
    "1,7,Contact,Hi,f\n1,7,AgentBot,Wait,f\n1,7,User,Rude,t\n1,7,User,Hello,f\n2,7,User,Sale,f\n"
)
STATES = ["active", "deleted", "softDeleted", "PENDING_DELETION", "archived", "paused"]

READ = [
    (REMARKS, "", ["ana user Hi", "ana assistant Hello"], "not used: note"),
    (REMARKS, "--column note=note", ["ana user Hi", "ana note rude", "ana assistant Hello"], ""),
    ("user,role,text,notes\nana,user,Hi,rude\n", "", ["ana user Hi"], "not used: notes"),
    ("user,role,text,body\nana,user,Hi,Hi\n", "", ["ana user Hi"], ""),
    ("user,message,response\nana,Hi,Hello\n", "", ["ana user Hi", "ana assistant Hello"], ""),
    ("user,fact,note\nana,Rows,checked\n", "--ignore-column note", ["ana fact Rows"], ""),
    ("user,fact\nana,Rows\nana,Rows\n", "", ["ana fact Rows"], "the same as another row: 1"),
    ("id,user,role,text,date\n1,a,user,ok,2026-01-01\n1,a,user,ok,2026-01-02\n", "", ["a user ok"] * 2, ""),
    ("user,role,text\nana,Customer,Hi\nana,agent,Hello\n", "", ["ana user Hi", "ana assistant Hello"], ""),
    ("user,role,text\na,Kunde,Hi\na,2,Ja\na,log,x\n", "--role kunde=user --role 2=assistant --role log=skip",
     ["a user Hi", "a assistant Ja"], "by --role: 1"),
    (CONTACTS, "--column scope=contact_id", ["1 fact Rows", "2 fact Runs"], ""),
    (CONTACTS, "--column scope=account_id", ["acme fact Rows", "acme fact Runs"], "several values of contact_id"),
    (TENANTS, "--column scope=tenant --column scope=user_id", ["a:1 fact Rows", "b:1 fact Runs"], ""),
    (NESTED, "--column scope=metadata.userId", ["a fact Rows", "b fact Rows"], ""),
    ("user_id,email,fact\n1,a@x.org,Rows\n1,b@x.org,Runs\n", "", ["1 fact Rows", "1 fact Runs"], "values of email"),
    ("user_id,sender_id,role,text\n1,1,user,Hi\n1,9,bot,Yo\n", "", ["1 user Hi", "1 assistant Yo"], ""),
    ("request_id,role,text\n1,user,Hi\n2,user,Yo\n", "-s ana", ["ana user Hi", "ana user Yo"], "request_id"),
    ("channel_id,author,note\nC1,ana,Up\nC1,ben,Down\n", "", ["C1 note Up", "C1 note Down"], "values of author"),
    (AGENTS, "--agents apart", ["ana:agent:doctor fact Rows", "ana:agent:tutor fact Runs"], ""),
    (AGENTS, "--agents merge", ["ana fact Rows", "ana fact Runs"], ""),
    (BOT_MEMORY, "", ["ana fact Rows"], "assistant's memories"),
    (BOT_MEMORY, "--role assistant=user", ["ana fact Rows", "ana fact Is a bot"], ""),
    ("agent_id,role,memory\ntutor,assistant,Is brief\n", "", ["agent:tutor fact Is brief"], "their agent: 1"),
    (jsonl(*({"content": state, "state": state} for state in STATES)), "-s a --kind fact", ["a fact active"], ": 5."),
    ("user,fact,deleted,is_removed,archivedAt\na,Kept,0,0,\na,X,0,1,\na,Y,0,0,2026\n", "", ["a fact Kept"], ": 2."),
    ("user,fact,status\na,Kept,1\na,Gone,9\n", "--state 1=keep --state 9=skip", ["a fact Kept"], ": 1."),
    ("user,role,text,status\na,user,Hi,archived\na,user,,removed\n", "", ["a user Hi"], "unknown status 'archived'"),
    (jsonl(*({"user": "a", "state": s, "facts": [s]} for s in STATES[:2])), "", ["a fact active"], ": 1."),
    (jsonl(*({"user": "a", "memory": s, "metadata": {"state": s}} for s in ("CA", "deleted"))), "", ["a fact CA"], ""),
    (jsonl(*({"content": r, "metadata": {"role": r}} for r in ("user", "ai"))), "-s a --kind fact",
     ["a fact user"], "assistant's memories"),
    (jsonl({"user": "a", "role": "user", "content": [{"text": "Hi"}, {"text": {"value": "there"}}]}), "",
     ["a user Hi\nthere"], ""),
    (jsonl({"user": "a", "role": "model", "parts": [{"type": "reasoning", "text": "Hm"}, {"text": "Hi"}]}), "",
     ["a assistant Hi"], ""),
    ("user,role,body,public\na,end-user,Hi,true\na,agent,Rude,false\na,agent,Hello,true\n", "",
     ["a user Hi", "a assistant Hello"], "internal remarks (--ignore-column public keeps them): 1"),
    (ANONYMOUS, "--column scope=session_id", ["1 user Hi", "2 user Yo"], ""),
    (HELP_DESK, "--column scope=contact_id", ["7 user Hi", "7 assistant Wait", "7 assistant Hello", "7 assistant Sale"],
     "read as the staff"),
    ("user,role,text\na,user,Yo\na,customer,Hi\n", "", ["a assistant Yo", "a user Hi"], "read as the staff"),
    ("user,role,text\na,user,Yo\na,customer,Hi\n", "--role user=user", ["a user Yo", "a user Hi"], ""),
    ("user,role,text\na,user,Yo\nb,customer,Hi\n", "", ["a user Yo", "b user Hi"], ""),
    ("user,role,text\na,guest,Yo\na,user,Hi\n", "", ["a user Yo", "a user Hi"], ""),
]  # fmt: skip

REFUSED = [
    (ANONYMOUS, "", "session_id or user_id?"),
    ("user_id,fact\n7,Rows\nNaN,Runs\n", "", "line 3: it names no user"),
    (REMARKS + "ana,user,,called back\n", "", "line 4: it has no message, and note"),
    ("user,fact,note\nana,Rows,checked\n", "", "two texts, fact and note"),
    ("user,role,message,body\nana,user,Hi,More\n", "", "two texts, message and body"),
    (jsonl({"user": "a", "note": "VIP", "messages": [{"role": "user", "content": "Hi"}]}), "", "note and the list"),
    ("user,role,text\na,Kunde,Hi\n", "", "--role VALUE=user"),
    ("user,role,text\na,Kunde,Hi\n", "--role kunde=king", "--role takes"),
    ("user,fact,state\na,Rows,gelöscht\n", "", "state 'gelöscht' is unknown"),
    (CONTACTS, "", "person: account_id or contact_id?"),
    (TENANTS, "", "several values of tenant"),
    ("contact_id,fact\n1,Rows\n", "", "Is the person in contact_id?"),
    ("patientRef,fact\n1,Rows\n2,Runs\n", "-s ana", "several values of patientRef"),
    ("channel,wa_id,fact\nweb,1,Rows\nweb,2,Runs\n", "", "channel or wa_id?"),
    ("agent_id,von,fact\nbot,a@x.org,Rows\nbot,b@x.org,Runs\n", "", "several values of von"),
    (NESTED, "-s ana", "metadata.userId"),
    (jsonl(*({"lead": lead, "facts": ["Rows"]} for lead in "ab")), "-s ana", "several values of lead"),
    (jsonl({"user_id": 7, "fact": "Rows"}, {"account_id": 7, "fact": "Runs"}), "", "account_id or user_id?"),
    ("agent_id,contact_id,fact\nbot,1,Rows\n", "", "Is the person in contact_id?"),
    ("scope,user_id,fact\nglobal,1,Rows\nglobal,2,Runs\n", "", "scope or user_id?"),
    (jsonl(*({"name": name, "facts": ["Rows"]} for name in "ab")), "-s ana", "several values of outer.name"),
    (AGENTS, "", "--agents apart"),
    (AGENTS.replace("agent_id", "botName"), "", "--column agent=botName"),
]


@pytest.mark.parametrize(("saved", "options", "expected", "remark"), READ)
def test_a_file_is_read_whole_or_says_what_is_not(offline, tmp_path, saved, options, expected, remark):
    (file := tmp_path / "saved").write_text(saved, "utf-8")
    result = offline("import", file, "--dry-run", *options.split())
    read = [f"{r['scope']} {r.get('role') or r['kind']} {r.get('content') or r['text']}" for r in lines(result.stdout)]
    assert read == expected
    assert remark in result.stderr


@pytest.mark.parametrize(("saved", "options", "cause"), REFUSED)
def test_what_is_in_doubt_is_refused_by_name(offline, tmp_path, saved, options, cause):
    (file := tmp_path / "saved").write_text(saved, "utf-8")
    assert cause in offline("import", file, "--dry-run", *options.split(), code=1).stderr
