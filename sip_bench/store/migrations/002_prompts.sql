create table prompt_versions (
    name text not null,
    version integer not null,
    text text not null,
    created_at timestamptz not null default now(),
    primary key (name, version)
);

-- A label belongs to one version of a prompt.
create table prompt_labels (
    name text not null,
    label text not null,
    version integer not null,
    primary key (name, label),
    foreign key (name, version) references prompt_versions on delete cascade
);
