-- Saves the note of a "remember that …" message. One that states a standing need is pinned where the same words,
-- merely mentioned, would be: not in a shared scope.
create or replace function save_commanded_note(p_scope jsonb, p_note jsonb, p_turn jsonb) returns jsonb
language plpgsql set enable_seqscan = off as $$
begin
    if (p_note->>'standing_need')::boolean and not (p_scope->>'shared')::boolean
        and not exists (select from scopes where digest = decode(p_scope->>'digest', 'hex') and shared)
    then
        p_note := p_note || '{"pinned": true}';
    end if;
    return save_note(p_scope, p_note, p_turn);
end $$;
