-- On an earlier version: it was corrected, where others merely ceased to hold.
alter table memories add column never_true boolean not null default false;
