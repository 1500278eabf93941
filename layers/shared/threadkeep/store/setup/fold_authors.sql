-- `names` holds each author's folded first name.
with names as (
    select key as author, value as name from jsonb_each_text(%(names)s) where value is not null
), noted as (
    update memories m set passages = jsonb_set(passages, '{0,speaker}', to_jsonb(name))
    from names where names.author = m.author
)
update passages p set speaker = hashtext(name)
from (select scope_id, seq, author from messages union all select scope_id, seq, author from memories) said
join names using (author)
where p.scope_id = said.scope_id and p.seq = said.seq and p.speaker <> hashtext(name)
