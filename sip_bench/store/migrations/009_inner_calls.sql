-- For a call that a recorded agent made: the token of the call of that agent. The parent is stored
-- last, and not at all if the agent was interrupted, so this is no foreign key.
alter table calls add parent uuid;
create index on calls (parent) where parent is not null;
