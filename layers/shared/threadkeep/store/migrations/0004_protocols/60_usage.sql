-- One process's running totals of a day. No two processes share a row, so none waits for another.
create table model_usage (
    day date not null,  -- In UTC.
    process uuid not null,
    purpose text collate "C" not null,
    model text collate "C" not null,
    calls bigint not null,
    unmeasured_calls bigint not null,
    input_tokens bigint not null,
    cached_tokens bigint not null,
    output_tokens bigint not null,
    primary key (day, process, purpose, model)
);
