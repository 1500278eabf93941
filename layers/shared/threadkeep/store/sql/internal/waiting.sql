-- How long work has waited. The alarm, `doctor` and /v1/status all read it here.

-- The time of the model's last usable answer if the model seems broken, and else null. One message that is set aside
-- is to blame itself. Three, with no usable answer in any scope since, point to the model.
create or replace function model_failing_since() returns timestamptz
language plpgsql stable as $$
declare
    v_worked_at timestamptz;
begin
    if (select count(*) from (select from backlog where state = 'failed' limit 3) some_failed) < 3 then
        return null;
    end if;
    v_worked_at := (select coalesce(max(extracted_at), '-infinity') from scopes);
    return (select v_worked_at from backlog b join scopes s on s.id = b.scope_id
            where b.state = 'failed' and b.since > v_worked_at and s.digest is not null having count(*) >= 3);
end $$;

create or replace function has_unembedded(p_scope_id bigint, p_embedding text) returns boolean
language plpgsql stable set enable_seqscan = off as $$
declare
    v_model smallint := model_id(p_embedding);
begin
    return p_embedding is not null
        and exists (select from not_embedded_with(v_model) where scope_id = p_scope_id and indexed = any('{f,t}'));
end $$;

-- What should have been done by now. A step that is turned off has nothing waiting, and nor has an erased scope.
create or replace function waiting_work(p_extraction boolean, p_embedding text)
returns table (scope_id bigint, step text, since timestamptz) language sql stable as $$
    select s.id, 'extraction', b.since from backlog b join scopes s on s.id = b.scope_id
    where p_extraction and s.digest is not null and b.state in ('due', 'failed')
      and (b.state = 'due' or b.since > (select model_failing_since()))
    union all
    select s.id, 'embedding', s.unembedded_since from scopes s
    where s.digest is not null and s.unembedded_since is not null and has_unembedded(s.id, p_embedding)
$$;

-- Starts the clock of scopes with new passages that no worker has tried, and stops that of scopes with none left.
-- Vectors of an earlier model start none: their turn may be hours away while all is well.
create or replace function time_unembedded(p_embedding text) returns void
language plpgsql as $$
begin
    update scopes set unembedded_since = null where id in (
        select id from scopes where unembedded_since is not null and not has_unembedded(id, p_embedding)
        for no key update skip locked);
    if p_embedding is not null then
        update scopes set unembedded_since = now() where id in (
            select id from scopes
            where unembedded_since is null and digest is not null
              and id = any(array(select distinct scope_id from passages where model = 0 and length >= 0))
            limit 1000 for no key update skip locked);
    end if;
end $$;
