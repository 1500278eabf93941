-- Deletes a bounded part of what is older than the retention period, from the scope that holds the oldest of it.
-- Returns false when nothing is that old.
create or replace function expire_oldest(p_days double precision) returns boolean
language plpgsql as $$
declare
    v_cutoff timestamptz := now() - make_interval(secs => p_days * 86400);
    s scopes;
begin
    s := lock_scope((
        select digest from (
            (select owner.digest, least(m.created_at, to_timestamp(m.place / 1000000)) as said_at
             from messages m join scopes owner on owner.id = m.scope_id and owner.digest is not null
             where least(m.created_at, to_timestamp(m.place / 1000000)) < v_cutoff order by 2 limit 1)
            union all
            (select owner.digest, m.stated_at
             from memories m join scopes owner on owner.id = m.scope_id and owner.digest is not null
             where m.stated_at < v_cutoff order by 2 limit 1)
        ) oldest order by said_at limit 1));
    if s.id is null then
        return false;
    end if;

    perform drop_memories(s.id, array(
        select seq from memories where scope_id = s.id and stated_at < v_cutoff limit 500));
    perform drop_messages(s.id, array(
        select seq from messages
        where scope_id = s.id and least(created_at, to_timestamp(place / 1000000)) < v_cutoff limit 2000));
    perform require_purge(s);

    -- A scope's name may itself say who someone is, so an emptied scope goes too. Only work older than the cutoff is
    -- voided, and the scope's settings outlast it, as after an erasure. Nobody asked for this one, so it bars no import.
    if not exists (select from messages where scope_id = s.id)
        and not exists (select from memories where scope_id = s.id)
    then
        perform detach_scope(jsonb_build_object('digest', encode(s.digest, 'hex')), v_cutoff);
        perform clear_erased(s.id);
    end if;
    return true;
end $$;
