-- A site on the first schema, with a row in every table. Never change it: upgrades are tested against it.
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.archived_messages (
    key text NOT NULL,
    parents text NOT NULL,
    sent_at double precision NOT NULL,
    public boolean NOT NULL,
    forgotten boolean NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    author text DEFAULT ''::text NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    author_name text DEFAULT ''::text NOT NULL,
    url text DEFAULT ''::text NOT NULL,
    attribution text DEFAULT ''::text NOT NULL,
    text text DEFAULT ''::text NOT NULL,
    quoted text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.arrivals (
    id bigint NOT NULL,
    channel text DEFAULT ''::text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    received_at double precision NOT NULL,
    due_at double precision,
    claim text,
    attempts integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.arrivals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.arrivals_id_seq OWNED BY public.arrivals.id;
CREATE TABLE public.drafts (
    ticket_id bigint NOT NULL,
    diagnosis text,
    draft text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    ticket_id bigint NOT NULL,
    actor text DEFAULT ''::text NOT NULL,
    kind text DEFAULT ''::text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;
CREATE TABLE public.forgotten_people (
    digest text NOT NULL
);
CREATE TABLE public.learned_threads (
    id bigint NOT NULL,
    key text NOT NULL,
    ticket_id bigint,
    ticket_updated_at double precision,
    edition text DEFAULT ''::text NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    by_staff boolean NOT NULL,
    linkable boolean NOT NULL,
    asked_at double precision NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    url text DEFAULT ''::text NOT NULL,
    knobs text NOT NULL,
    sketch bytea NOT NULL,
    question text DEFAULT ''::text NOT NULL
);
CREATE SEQUENCE public.learned_threads_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.learned_threads_id_seq OWNED BY public.learned_threads.id;
CREATE TABLE public.messages (
    id bigint NOT NULL,
    ticket_id bigint NOT NULL,
    scope text DEFAULT ''::text NOT NULL,
    role text DEFAULT ''::text NOT NULL,
    mark text DEFAULT ''::text NOT NULL,
    author text DEFAULT ''::text NOT NULL,
    author_name text DEFAULT ''::text NOT NULL,
    summons boolean NOT NULL,
    is_reply boolean NOT NULL,
    created_at double precision NOT NULL,
    route text NOT NULL,
    diagnosis text,
    post text NOT NULL
);
CREATE SEQUENCE public.messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.messages_id_seq OWNED BY public.messages.id;
CREATE TABLE public.model_pieces (
    training_id bigint NOT NULL,
    "position" integer NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    key text NOT NULL,
    channel text DEFAULT ''::text NOT NULL,
    kind text DEFAULT ''::text NOT NULL,
    ticket_id bigint,
    asker text DEFAULT ''::text NOT NULL,
    staff text DEFAULT ''::text NOT NULL,
    capped boolean NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    created_at double precision NOT NULL,
    sent_at double precision,
    due_at double precision,
    claim text,
    attempts integer DEFAULT 0 NOT NULL,
    route text NOT NULL,
    text text DEFAULT ''::text NOT NULL,
    diagnosis text
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.raw_copies (
    arrival_id bigint NOT NULL,
    raw bytea NOT NULL,
    envelope text NOT NULL
);
CREATE TABLE public.sign_in_attempts (
    id bigint NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.sign_in_attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sign_in_attempts_id_seq OWNED BY public.sign_in_attempts.id;
CREATE TABLE public.signing_keys (
    purpose text NOT NULL,
    key text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.site_causes (
    id text NOT NULL,
    cause text NOT NULL,
    staff text DEFAULT ''::text NOT NULL,
    saved_at double precision NOT NULL
);
CREATE TABLE public.staff_accounts (
    name text NOT NULL,
    password_hash text DEFAULT ''::text NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.staff_tokens (
    digest text NOT NULL,
    name text,
    expires_at double precision NOT NULL
);
CREATE TABLE public.symptoms (
    id bigint NOT NULL,
    ticket_id bigint NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    host text DEFAULT ''::text NOT NULL,
    shape text DEFAULT ''::text NOT NULL,
    line text DEFAULT ''::text NOT NULL,
    seen_at double precision NOT NULL
);
CREATE SEQUENCE public.symptoms_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.symptoms_id_seq OWNED BY public.symptoms.id;
CREATE TABLE public.thread_keys (
    key text NOT NULL,
    scope text NOT NULL,
    ticket_id bigint NOT NULL
);
CREATE TABLE public.ticket_search (
    rowid bigint NOT NULL,
    words text NOT NULL,
    document tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '::text))) STORED
);
CREATE TABLE public.tickets (
    id bigint NOT NULL,
    channel text DEFAULT ''::text NOT NULL,
    venue text DEFAULT ''::text NOT NULL,
    scope text DEFAULT ''::text NOT NULL,
    visibility text DEFAULT 'private'::text NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    asker text DEFAULT ''::text NOT NULL,
    asker_name text DEFAULT ''::text NOT NULL,
    archive_url text DEFAULT ''::text NOT NULL,
    state text DEFAULT 'new'::text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    urgency integer GENERATED ALWAYS AS (
CASE state
    WHEN 'open'::text THEN (2 + priority)
    WHEN 'scheduled'::text THEN 1
    ELSE 0
END) STORED,
    assignee text DEFAULT ''::text NOT NULL,
    version integer DEFAULT 0 NOT NULL,
    rule text DEFAULT ''::text NOT NULL,
    trouble text DEFAULT ''::text NOT NULL,
    verdict text,
    cause text DEFAULT ''::text NOT NULL,
    confidence double precision DEFAULT '0'::double precision NOT NULL,
    bot_cause text DEFAULT ''::text NOT NULL,
    staff_verdict text DEFAULT ''::text NOT NULL,
    judged_at double precision,
    sent_unchanged boolean,
    merged_into bigint,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    first_reply_at double precision,
    resolved_at double precision,
    due_at double precision,
    claim text,
    attempts integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.tickets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tickets_id_seq OWNED BY public.tickets.id;
CREATE TABLE public.trainings (
    id bigint NOT NULL,
    token text DEFAULT ''::text NOT NULL,
    state text DEFAULT ''::text NOT NULL,
    fingerprint text DEFAULT ''::text NOT NULL,
    basis text DEFAULT ''::text NOT NULL,
    report text DEFAULT ''::text NOT NULL,
    learned_until double precision NOT NULL,
    started_at double precision NOT NULL
);
CREATE SEQUENCE public.trainings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.trainings_id_seq OWNED BY public.trainings.id;
CREATE TABLE public.votes (
    ticket_id bigint NOT NULL,
    voter text NOT NULL,
    cause text NOT NULL,
    helpful boolean NOT NULL,
    created_at double precision NOT NULL
);
ALTER TABLE ONLY public.arrivals ALTER COLUMN id SET DEFAULT nextval('public.arrivals_id_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
ALTER TABLE ONLY public.learned_threads ALTER COLUMN id SET DEFAULT nextval('public.learned_threads_id_seq'::regclass);
ALTER TABLE ONLY public.messages ALTER COLUMN id SET DEFAULT nextval('public.messages_id_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.sign_in_attempts ALTER COLUMN id SET DEFAULT nextval('public.sign_in_attempts_id_seq'::regclass);
ALTER TABLE ONLY public.symptoms ALTER COLUMN id SET DEFAULT nextval('public.symptoms_id_seq'::regclass);
ALTER TABLE ONLY public.tickets ALTER COLUMN id SET DEFAULT nextval('public.tickets_id_seq'::regclass);
ALTER TABLE ONLY public.trainings ALTER COLUMN id SET DEFAULT nextval('public.trainings_id_seq'::regclass);
INSERT INTO public.alembic_version (version_num) VALUES ('0001');
INSERT INTO public.archived_messages (key, parents, sent_at, public, forgotten, subject, author, account, author_name, url, attribution, text, quoted) VALUES ('<old@example.org>', '[]', 1600000000, true, false, 'Jobs idle', 'erin@example.org', '', '', '', '', 'My jobs stay idle.', '');
INSERT INTO public.arrivals (id, channel, key, received_at, due_at, claim, attempts) VALUES (1, 'mail', '435d13894a3aec5529569ebadbb7614f71c3b030093d749588d7e8a09cdc5246', 1798899054.8337815, NULL, NULL, 0);
INSERT INTO public.arrivals (id, channel, key, received_at, due_at, claim, attempts) VALUES (2, 'mail', '5ae688e41fa1865fc8ccd5c75dfef66d18f68609f0d3953a85f0efc849fc2084', 1798899055.135935, NULL, NULL, 0);
INSERT INTO public.arrivals (id, channel, key, received_at, due_at, claim, attempts) VALUES (3, 'mail', 'e087cd9f56cf21fcde127f16841f7bcb4b099df758247714e308ee9ac14b607d', 1798899055.333555, NULL, NULL, 0);
INSERT INTO public.arrivals (id, channel, key, received_at, due_at, claim, attempts) VALUES (4, 'mail', 'a3f2edb681076799d28053ad979750f897d761ea6a7bb9b3a2cb21b5e042e635', 1798899055.5799801, 1798899055.5799801, NULL, 0);
INSERT INTO public.drafts (ticket_id, diagnosis, draft) VALUES (1, '{"verdict":"answer","causes":[{"id":"limits/memory-exceeded","title":"The job used more memory than it requested, and was stopped","explanation":"The job went over its memory limit (2048 megabytes) on the execute machine, so HTCondor killed it, and normally puts it on hold. The limit covers all of the job''s processes together. The usage shown is only the last sample, so it can be well below the real peak. Raise request_memory, with a unit and some headroom, and resubmit, or edit RequestMemory with condor_qedit and release the job. Releasing it unchanged fails the same way.","confidence":0.976,"evidence":[{"line":4,"text":"Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.","part":0,"log":"job event log"},{"line":5,"text":"Code 34 Subcode 0","part":0,"log":"job event log"}],"steps":["Raise `request_memory` in the submit file, say to twice the present value, and resubmit.","For a job already held: `condor_qedit 4711.0 RequestMemory 4096` (in MB), then `condor_release 4711.0`.","After a good run, read the Memory row at the end of the event log, and request about 20% more than that.","If only a few jobs need more, add `retry_request_memory = 8GB`."],"knobs":[{"name":"request_memory","url":"https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#request_memory","where":"submit file","default":"","note":"The job''s memory limit. A bare number is in MB.","risk":""},{"name":"retry_request_memory","url":"https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#retry_request_memory","where":"submit file","default":"","note":"A larger request to run again with, in place of a hold.","risk":""},{"name":"CGROUP_MEMORY_LIMIT_POLICY","url":"https://htcondor.readthedocs.io/en/latest/admin-manual/configuration/starter.html#CGROUP_MEMORY_LIMIT_POLICY","where":"execute configuration","default":"hard","note":"How the execute machine enforces the request.","risk":"Without a limit, one job can exhaust the machine''s memory."}],"links":[{"title":"Rerunning a job that used too much memory","url":"https://htcondor.readthedocs.io/en/latest/users-manual/automatic-job-management.html#automatically-rerunning-a-job-that-used-too-much-memory"},{"title":"Limiting resources with cgroups","url":"https://htcondor.readthedocs.io/en/latest/admin-manual/ep-policy-configuration.html#limiting-resource-usage-using-cgroups"}],"actor":"user","sources":["signature","classifier"],"admin_steps":[],"how_to":false}],"questions":[],"harmless":[{"line":4,"text":"Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.","reason":"Usage below the limit does not clear the job: memory is sampled, and the spike that killed it came after the last sample.","part":0,"words":"Last measured usage"}],"similar":[],"version":"","platform":"","hosts":["node7.example.org"],"unexplained":[{"line":3,"text":"012 (4711.000.000) 2024-03-09 08:15:02 Job was held.","part":0,"log":"job event log"}],"unread":[]}', '');
INSERT INTO public.drafts (ticket_id, diagnosis, draft) VALUES (2, '{"verdict":"ask","causes":[],"questions":["Could you send the exact command and its full output, your submit file if a job is involved, and the output of `condor_version` on the machine where it happens?"],"harmless":[],"similar":[],"version":"","platform":"","hosts":[],"unexplained":[],"unread":[]}', 'I cannot tell the cause from this yet.

Could you send the exact command and its full output, your submit file if a
job is involved, and the output of `condor_version` on the machine where it
happens?
');
INSERT INTO public.events (id, ticket_id, actor, kind, detail, created_at) VALUES (1, 1, '', 'rule', 'draft-mode', 1798899055.0336142);
INSERT INTO public.events (id, ticket_id, actor, kind, detail, created_at) VALUES (2, 1, 'sam', 'sent', '', 1798899055.1181693);
INSERT INTO public.events (id, ticket_id, actor, kind, detail, created_at) VALUES (3, 1, 'sam', 'note', 'Asked before.', 1798899055.1269405);
INSERT INTO public.events (id, ticket_id, actor, kind, detail, created_at) VALUES (4, 2, '', 'rule', 'draft-mode', 1798899055.3116047);
INSERT INTO public.forgotten_people (digest) VALUES ('80ca8af6f15d456cb49dba508e915745d5a8871377832755e4472911e887f9ad');
INSERT INTO public.learned_threads (id, key, ticket_id, ticket_updated_at, edition, cause, by_staff, linkable, asked_at, title, url, knobs, sketch, question) VALUES (1, 'ticket:1', 1, 1, 'old', 'limits/memory-exceeded', true, false, 1700000000, 'Held', '', '["request_memory"]', '\x0000000000000000', 'My job went on hold.');
INSERT INTO public.messages (id, ticket_id, scope, role, mark, author, author_name, summons, is_reply, created_at, route, diagnosis, post) VALUES (1, 1, 'mail:alice@example.org', 'asker', '', 'alice@example.org', 'Alice', false, false, 1798899054.8337815, '{"from":"help@localhost","to":"alice@example.org","to_list":false,"subject":"Held after an hour: größer 100% \\o/ ''why''","in_reply_to":"<first@example.org>","references":[]}', NULL, '{"subject":"Held after an hour: größer 100% \\o/ ''why''","parts":[{"name":"","excerpts":[{"first_line":1,"text":"My job went on hold after an hour. Its log says:\n\n012 (4711.000.000) 2024-03-09 08:15:02 Job was held.\n\tError from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes.  Consider resubmitting with a higher request_memory.\n\tCode 34 Subcode 0\n...\n"}]}],"unread":[]}');
INSERT INTO public.messages (id, ticket_id, scope, role, mark, author, author_name, summons, is_reply, created_at, route, diagnosis, post) VALUES (2, 1, 'mail:alice@example.org', 'staff', '', 'sam', 'sam', false, false, 1798899055.0796716, '{}', '{"verdict":"answer","causes":[{"id":"limits/memory-exceeded","title":"The job used more memory than it requested, and was stopped","explanation":"The job went over its memory limit (2048 megabytes) on the execute machine, so HTCondor killed it, and normally puts it on hold. The limit covers all of the job''s processes together. The usage shown is only the last sample, so it can be well below the real peak. Raise request_memory, with a unit and some headroom, and resubmit, or edit RequestMemory with condor_qedit and release the job. Releasing it unchanged fails the same way.","confidence":0.976,"evidence":[{"line":4,"text":"Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.","part":0,"log":"job event log"},{"line":5,"text":"Code 34 Subcode 0","part":0,"log":"job event log"}],"steps":["Raise `request_memory` in the submit file, say to twice the present value, and resubmit.","For a job already held: `condor_qedit 4711.0 RequestMemory 4096` (in MB), then `condor_release 4711.0`.","After a good run, read the Memory row at the end of the event log, and request about 20% more than that.","If only a few jobs need more, add `retry_request_memory = 8GB`."],"knobs":[{"name":"request_memory","url":"https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#request_memory","where":"submit file","default":"","note":"The job''s memory limit. A bare number is in MB.","risk":""},{"name":"retry_request_memory","url":"https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#retry_request_memory","where":"submit file","default":"","note":"A larger request to run again with, in place of a hold.","risk":""},{"name":"CGROUP_MEMORY_LIMIT_POLICY","url":"https://htcondor.readthedocs.io/en/latest/admin-manual/configuration/starter.html#CGROUP_MEMORY_LIMIT_POLICY","where":"execute configuration","default":"hard","note":"How the execute machine enforces the request.","risk":"Without a limit, one job can exhaust the machine''s memory."}],"links":[{"title":"Rerunning a job that used too much memory","url":"https://htcondor.readthedocs.io/en/latest/users-manual/automatic-job-management.html#automatically-rerunning-a-job-that-used-too-much-memory"},{"title":"Limiting resources with cgroups","url":"https://htcondor.readthedocs.io/en/latest/admin-manual/ep-policy-configuration.html#limiting-resource-usage-using-cgroups"}],"actor":"user","sources":["signature","classifier"],"admin_steps":[],"how_to":false}],"questions":[],"harmless":[{"line":4,"text":"Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.","reason":"Usage below the limit does not clear the job: memory is sampled, and the spike that killed it came after the last sample.","part":0,"words":"Last measured usage"}],"similar":[],"version":"","platform":"","hosts":["node7.example.org"],"unexplained":[{"line":3,"text":"012 (4711.000.000) 2024-03-09 08:15:02 Job was held.","part":0,"log":"job event log"}],"unread":[]}', '{"subject":"","parts":[{"name":"","excerpts":[{"first_line":1,"text":"Likely cause: The job used more memory than it requested, and was stopped.\n\nThe job went over its memory limit (2048 megabytes) on the execute machine, so\nHTCondor killed it, and normally puts it on hold. The limit covers all of the\njob''s processes together. The usage shown is only the last sample, so it can\nbe well below the real peak. Raise request_memory, with a unit and some\nheadroom, and resubmit, or edit RequestMemory with condor_qedit and release\nthe job. Releasing it unchanged fails the same way.\n\nFrom your job event log\n    Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.\n\nWhat to try\n  1. Raise `request_memory` in the submit file, say to twice the present\n     value, and resubmit.\n  2. For a job already held: `condor_qedit 4711.0 RequestMemory 4096` (in MB),\n     then `condor_release 4711.0`.\n  3. After a good run, read the Memory row at the end of the event log, and\n     request about 20% more than that.\n  4. If only a few jobs need more, add `retry_request_memory = 8GB`.\n\nSettings\n  request_memory (submit file): The job''s memory limit. A bare number is in\n    MB.\n    https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#request_memory\n  retry_request_memory (submit file): A larger request to run again with, in\n    place of a hold.\n    https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#retry_request_memory\n  CGROUP_MEMORY_LIMIT_POLICY (execute machine''s configuration; default\n    hard): How the execute machine enforces the request. Risk: Without a\n    limit, one job can exhaust the machine''s memory.\n    https://htcondor.readthedocs.io/en/latest/admin-manual/configuration/starter.html#CGROUP_MEMORY_LIMIT_POLICY\n\nNot the cause\n  \"Last measured usage\": Usage below the limit does not clear the job:\n    memory is sampled, and the spike that killed it came after the last\n    sample.\n\nMore\n  Rerunning a job that used too much memory: https://htcondor.readthedocs.io/en/latest/users-manual/automatic-job-management.html#automatically-rerunning-a-job-that-used-too-much-memory\n  Limiting resources with cgroups: https://htcondor.readthedocs.io/en/latest/admin-manual/ep-policy-configuration.html#limiting-resource-usage-using-cgroups"}]}],"unread":[]}');
INSERT INTO public.messages (id, ticket_id, scope, role, mark, author, author_name, summons, is_reply, created_at, route, diagnosis, post) VALUES (3, 2, 'mail:bob@example.org', 'asker', '', 'bob@example.org', '', false, false, 1798899055.135935, '{"from":"help@localhost","to":"bob@example.org","to_list":false,"subject":"Nothing works","in_reply_to":"<179889905512.30107.1513399636716256185@example.org>","references":[]}', NULL, '{"subject":"Nothing works","parts":[{"name":"","excerpts":[{"first_line":1,"text":"Something is wrong with my condor jobs since yesterday, they don''t work any more. Any idea what I should do?\n"}]}],"unread":[]}');
INSERT INTO public.model_pieces (training_id, "position", data) VALUES (1, 0, '\x504b0506000000000000000000000000000000000000');
INSERT INTO public.outbox (id, key, channel, kind, ticket_id, asker, staff, capped, state, failures, error, created_at, sent_at, due_at, claim, attempts, route, text, diagnosis) VALUES (1, '0a178f29a8fc1d9b4b75e6011ea5f6c9', 'mail', 'reply', 1, 'alice@example.org', 'sam', false, 'pending', 0, '', 1798899055.0796976, NULL, 1798899055.0796976, NULL, 0, '{"from":"help@localhost","to":"alice@example.org","to_list":false,"subject":"Held after an hour: größer 100% \\o/ ''why''","in_reply_to":"<first@example.org>","references":[]}', 'Likely cause: The job used more memory than it requested, and was stopped.

The job went over its memory limit (2048 megabytes) on the execute machine, so
HTCondor killed it, and normally puts it on hold. The limit covers all of the
job''s processes together. The usage shown is only the last sample, so it can
be well below the real peak. Raise request_memory, with a unit and some
headroom, and resubmit, or edit RequestMemory with condor_qedit and release
the job. Releasing it unchanged fails the same way.

From your job event log
    Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.

What to try
  1. Raise `request_memory` in the submit file, say to twice the present
     value, and resubmit.
  2. For a job already held: `condor_qedit 4711.0 RequestMemory 4096` (in MB),
     then `condor_release 4711.0`.
  3. After a good run, read the Memory row at the end of the event log, and
     request about 20% more than that.
  4. If only a few jobs need more, add `retry_request_memory = 8GB`.

Settings
  request_memory (submit file): The job''s memory limit. A bare number is in
    MB.
    https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#request_memory
  retry_request_memory (submit file): A larger request to run again with, in
    place of a hold.
    https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#retry_request_memory
  CGROUP_MEMORY_LIMIT_POLICY (execute machine''s configuration; default
    hard): How the execute machine enforces the request. Risk: Without a
    limit, one job can exhaust the machine''s memory.
    https://htcondor.readthedocs.io/en/latest/admin-manual/configuration/starter.html#CGROUP_MEMORY_LIMIT_POLICY

Not the cause
  "Last measured usage": Usage below the limit does not clear the job:
    memory is sampled, and the spike that killed it came after the last
    sample.

More
  Rerunning a job that used too much memory: https://htcondor.readthedocs.io/en/latest/users-manual/automatic-job-management.html#automatically-rerunning-a-job-that-used-too-much-memory
  Limiting resources with cgroups: https://htcondor.readthedocs.io/en/latest/admin-manual/ep-policy-configuration.html#limiting-resource-usage-using-cgroups', '{"verdict":"answer","causes":[{"id":"limits/memory-exceeded","title":"The job used more memory than it requested, and was stopped","explanation":"The job went over its memory limit (2048 megabytes) on the execute machine, so HTCondor killed it, and normally puts it on hold. The limit covers all of the job''s processes together. The usage shown is only the last sample, so it can be well below the real peak. Raise request_memory, with a unit and some headroom, and resubmit, or edit RequestMemory with condor_qedit and release the job. Releasing it unchanged fails the same way.","confidence":0.976,"evidence":[{"line":4,"text":"Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.","part":0,"log":"job event log"},{"line":5,"text":"Code 34 Subcode 0","part":0,"log":"job event log"}],"steps":["Raise `request_memory` in the submit file, say to twice the present value, and resubmit.","For a job already held: `condor_qedit 4711.0 RequestMemory 4096` (in MB), then `condor_release 4711.0`.","After a good run, read the Memory row at the end of the event log, and request about 20% more than that.","If only a few jobs need more, add `retry_request_memory = 8GB`."],"knobs":[{"name":"request_memory","url":"https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#request_memory","where":"submit file","default":"","note":"The job''s memory limit. A bare number is in MB.","risk":""},{"name":"retry_request_memory","url":"https://htcondor.readthedocs.io/en/latest/man-pages/htcondor-jdl.html#retry_request_memory","where":"submit file","default":"","note":"A larger request to run again with, in place of a hold.","risk":""},{"name":"CGROUP_MEMORY_LIMIT_POLICY","url":"https://htcondor.readthedocs.io/en/latest/admin-manual/configuration/starter.html#CGROUP_MEMORY_LIMIT_POLICY","where":"execute configuration","default":"hard","note":"How the execute machine enforces the request.","risk":"Without a limit, one job can exhaust the machine''s memory."}],"links":[{"title":"Rerunning a job that used too much memory","url":"https://htcondor.readthedocs.io/en/latest/users-manual/automatic-job-management.html#automatically-rerunning-a-job-that-used-too-much-memory"},{"title":"Limiting resources with cgroups","url":"https://htcondor.readthedocs.io/en/latest/admin-manual/ep-policy-configuration.html#limiting-resource-usage-using-cgroups"}],"actor":"user","sources":["signature","classifier"],"admin_steps":[],"how_to":false}],"questions":[],"harmless":[{"line":4,"text":"Error from slot1_3@node7.example.org: Job has gone over cgroup memory limit of 2048 megabytes. Last measured usage: 2051 megabytes. Consider resubmitting with a higher request_memory.","reason":"Usage below the limit does not clear the job: memory is sampled, and the spike that killed it came after the last sample.","part":0,"words":"Last measured usage"}],"similar":[],"version":"","platform":"","hosts":["node7.example.org"],"unexplained":[{"line":3,"text":"012 (4711.000.000) 2024-03-09 08:15:02 Job was held.","part":0,"log":"job event log"}],"unread":[]}');
INSERT INTO public.raw_copies (arrival_id, raw, envelope) VALUES (4, '\x46726f6d3a206361726f6c406578616d706c652e6f72670d0a546f3a2068656c70406c6f63616c686f73740d0a5375626a6563743a205374696c6c20696e2074686520696e626f780d0a4d6573736167652d49443a203c3137393838393930353535372e33303130372e34383539323539353236303430363731353832406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a2071756f7465642d7072696e7461626c650d0a4d494d452d56657273696f6e3a20312e300d0a0d0a4d79206a6f622077656e74206f6e20686f6c6420616674657220616e20686f75722e20497473206c6f6720736179733a0d0a0d0a3031322028343731312e3030302e3030302920323032342d30332d30392030383a31353a3032204a6f62207761732068656c642e0d0a094572726f722066726f6d20736c6f74315f33406e6f6465372e6578616d706c652e6f72673a204a6f622068617320676f6e65206f766572206367726f7570206d656d6f7279206c696d6974203d0d0a6f662032303438206d65676162797465732e204c617374206d656173757265642075736167653a2032303531206d65676162797465732e2020436f6e73696465722072657375626d697474696e3d0d0a67207769746820612068696768657220726571756573745f6d656d6f72792e0d0a09436f646520333420537562636f646520300d0a2e2e2e0d0a', '{"sender":"alice@example.org","recipients":["help@localhost"]}');
INSERT INTO public.sign_in_attempts (id, name, address, created_at) VALUES (1, 'dana', '192.0.2.7', 1798899056.238894);
INSERT INTO public.signing_keys (purpose, key) VALUES ('cookies', 'an example');
INSERT INTO public.site_causes (id, cause, staff, saved_at) VALUES ('site/show-values', '{"since":"","until":"","platform":"","id":"site/show-values","title":"Use condor_config_val to see a setting and where it comes from","explanation":"`condor_config_val -v KNOB` prints a knob''s value, the file and line that set it, and its default. `-summary` lists everything that differs from the defaults, `-dump WORD` lists knobs whose names contain a word, and `-config` lists the files read. These read the local files; add `-name HOST -startd`, or another daemon, to ask a running daemon. \"Not defined\" only means that the knob has no value on this machine. `condor_config_val LOG` shows where the daemons'' logs are.","actor":"either","kind":"how-to","question":"Which setting do you want to see, and for which daemon on which machine?","steps":["Run `condor_config_val -summary` for the site''s changes, or `condor_config_val -v KNOB` for one knob.","See what a template sets with, for example, `condor_config_val use ROLE:Execute`."],"knobs":[],"links":[{"title":"condor_config_val","url":"man-pages/condor_config_val.html"}],"refines":[],"explains":[],"signatures":[{"since":"","until":"","platform":"","match":"Not defined: [A-Z_]{4,}","strength":"hint","with":["condor_config_val"],"unless":[],"finding":""}],"cues":[{"all":["(is there a|which|what) (command|tool)|how (can|do) i (look up|see|get|check|list)|can i ask","(value|setting|knob|parameter)s?\\b","effective|in use|defined|default|expanded|running"],"unless":[]},{"all":["(see|show|list|dump|print|find|check|where)\\b","(current|effective|active|all|default) (config|setting|value)|config(uration)? files? (is|are)|(daemon|condor) logs? (is|are)"],"unless":[]}],"asides":[],"examples":["condor_config_val answers Not defined: SCHEDD_HOST"],"near_misses":[]}', 'sam', 1798899056.271622);
INSERT INTO public.staff_accounts (name, password_hash, created_at) VALUES ('sam', 'scrypt:32768:8:1$rqI0J8vVrsWMJvHC$4fd58bb6e4bb80293934294c35e8cb2d4a4bb33957a1040b0eb495e857dddd46286cefadea797ace6540bb14b70680163433b752630753d03ba43dc66e543f0a', 1798899056.1693969);
INSERT INTO public.staff_tokens (digest, name, expires_at) VALUES ('14017ec1e432d80c7043ff6fb75421bfcd81041c612a628feed565baf70beb12', 'sam', 1800108656.222882);
INSERT INTO public.symptoms (id, ticket_id, cause, host, shape, line, seen_at) VALUES (1, 1, 'limits/memory-exceeded', 'node7.example.org', '', '', 1798899054.8337815);
INSERT INTO public.thread_keys (key, scope, ticket_id) VALUES ('<first@example.org>', 'mail:alice@example.org', 1);
INSERT INTO public.thread_keys (key, scope, ticket_id) VALUES ('0a178f29a8fc1d9b4b75e6011ea5f6c9', 'mail:alice@example.org', 1);
INSERT INTO public.thread_keys (key, scope, ticket_id) VALUES ('<179889905512.30107.1513399636716256185@example.org>', 'mail:bob@example.org', 2);
INSERT INTO public.ticket_search (rowid, words) VALUES (1, 'held after an hour grösser 100 o why alice example org my job went on hold its log says 012 4711 000 2024 03 09 08 15 02 was error from slot1 3 node7 has gone over cgroup memory limit of 2048 megabytes last measured usage 2051 consider resubmitting with a higher request code 34 subcode 0 sam likely cause the used more than it requested and stopped execute machine so htcondor killed normally puts covers all s processes together shown is only sample can be well below real peak raise unit some headroom resubmit or edit requestmemory condor qedit release releasing unchanged fails same way your event what to try 1 in submit file say twice present value 2 for already 4096 mb then good run read row at end about 20 that 4 if few jobs need add retry 8gb settings bare number https readthedocs io en latest man pages jdl html larger again place policy configuration default hard how enforces risk without one exhaust admin manual starter not does clear sampled spike came rerunning too much users automatic management automatically limiting resources cgroups ep resource using');
INSERT INTO public.ticket_search (rowid, words) VALUES (2, 'nothing works bob example org something is wrong with my condor jobs since yesterday they don t work any more idea what i should do');
INSERT INTO public.tickets (id, channel, venue, scope, visibility, subject, asker, asker_name, archive_url, state, priority, assignee, version, rule, trouble, verdict, cause, confidence, bot_cause, staff_verdict, judged_at, sent_unchanged, merged_into, created_at, updated_at, first_reply_at, resolved_at, due_at, claim, attempts) VALUES (1, 'mail', 'help@localhost', 'mail:alice@example.org', 'private', 'Held after an hour: größer 100% \o/ ''why''', 'alice@example.org', 'Alice', '', 'answered', 0, '', 2, 'draft-mode', '', 'answer', 'limits/memory-exceeded', 0.976, 'limits/memory-exceeded', 'confirmed', 1798899055.122988, true, NULL, 1798899054.8337815, 1798899055.1230128, 1798899055.0796716, NULL, NULL, NULL, 0);
INSERT INTO public.tickets (id, channel, venue, scope, visibility, subject, asker, asker_name, archive_url, state, priority, assignee, version, rule, trouble, verdict, cause, confidence, bot_cause, staff_verdict, judged_at, sent_unchanged, merged_into, created_at, updated_at, first_reply_at, resolved_at, due_at, claim, attempts) VALUES (2, 'mail', 'help@localhost', 'mail:bob@example.org', 'private', 'Nothing works', 'bob@example.org', '', '', 'open', 0, '', 1, 'draft-mode', '', 'ask', '', 0, '', '', NULL, NULL, NULL, 1798899055.135935, 1798899055.3027813, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.trainings (id, token, state, fingerprint, basis, report, learned_until, started_at) VALUES (1, 'de77d248ea2178517d6ae418', 'active', 'old', 'old', '', 0, 1798899056.3189285);
INSERT INTO public.votes (ticket_id, voter, cause, helpful, created_at) VALUES (1, 'alice@example.org', 'limits/memory-exceeded', true, 1798899056.217467);
SELECT pg_catalog.setval('public.arrivals_id_seq', 4, true);
SELECT pg_catalog.setval('public.events_id_seq', 5, true);
SELECT pg_catalog.setval('public.learned_threads_id_seq', 1, true);
SELECT pg_catalog.setval('public.messages_id_seq', 4, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 1, true);
SELECT pg_catalog.setval('public.sign_in_attempts_id_seq', 1, true);
SELECT pg_catalog.setval('public.symptoms_id_seq', 1, true);
SELECT pg_catalog.setval('public.tickets_id_seq', 3, true);
SELECT pg_catalog.setval('public.trainings_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.archived_messages
    ADD CONSTRAINT pk_archived_messages PRIMARY KEY (key);
ALTER TABLE ONLY public.arrivals
    ADD CONSTRAINT pk_arrivals PRIMARY KEY (id);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT pk_drafts PRIMARY KEY (ticket_id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT pk_events PRIMARY KEY (id);
ALTER TABLE ONLY public.forgotten_people
    ADD CONSTRAINT pk_forgotten_people PRIMARY KEY (digest);
ALTER TABLE ONLY public.learned_threads
    ADD CONSTRAINT pk_learned_threads PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT pk_messages PRIMARY KEY (id);
ALTER TABLE ONLY public.model_pieces
    ADD CONSTRAINT pk_model_pieces PRIMARY KEY (training_id, "position");
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT pk_outbox PRIMARY KEY (id);
ALTER TABLE ONLY public.raw_copies
    ADD CONSTRAINT pk_raw_copies PRIMARY KEY (arrival_id);
ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT pk_sign_in_attempts PRIMARY KEY (id);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT pk_signing_keys PRIMARY KEY (purpose);
ALTER TABLE ONLY public.site_causes
    ADD CONSTRAINT pk_site_causes PRIMARY KEY (id);
ALTER TABLE ONLY public.staff_accounts
    ADD CONSTRAINT pk_staff_accounts PRIMARY KEY (name);
ALTER TABLE ONLY public.staff_tokens
    ADD CONSTRAINT pk_staff_tokens PRIMARY KEY (digest);
ALTER TABLE ONLY public.symptoms
    ADD CONSTRAINT pk_symptoms PRIMARY KEY (id);
ALTER TABLE ONLY public.thread_keys
    ADD CONSTRAINT pk_thread_keys PRIMARY KEY (key, scope);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT pk_tickets PRIMARY KEY (id);
ALTER TABLE ONLY public.trainings
    ADD CONSTRAINT pk_trainings PRIMARY KEY (id);
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT pk_votes PRIMARY KEY (ticket_id, voter, cause);
ALTER TABLE ONLY public.ticket_search
    ADD CONSTRAINT ticket_search_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY public.arrivals
    ADD CONSTRAINT uq_arrivals_channel_key UNIQUE (channel, key);
ALTER TABLE ONLY public.learned_threads
    ADD CONSTRAINT uq_learned_threads_key UNIQUE (key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT uq_outbox_key UNIQUE (key);
CREATE INDEX ix_arrivals_due_at ON public.arrivals USING btree (due_at);
CREATE INDEX ix_events_ticket_id ON public.events USING btree (ticket_id);
CREATE INDEX ix_learned_threads_cause ON public.learned_threads USING btree (cause);
CREATE INDEX ix_learned_threads_ticket_id_ticket_updated_at ON public.learned_threads USING btree (ticket_id, ticket_updated_at);
CREATE INDEX ix_messages_author ON public.messages USING btree (author);
CREATE INDEX ix_messages_ticket_id ON public.messages USING btree (ticket_id);
CREATE INDEX ix_outbox_capped_created_at_asker ON public.outbox USING btree (capped, created_at, asker);
CREATE INDEX ix_outbox_due_at ON public.outbox USING btree (due_at);
CREATE INDEX ix_outbox_ticket_id ON public.outbox USING btree (ticket_id);
CREATE INDEX ix_symptoms_seen_at ON public.symptoms USING btree (seen_at);
CREATE INDEX ix_symptoms_ticket_id ON public.symptoms USING btree (ticket_id);
CREATE INDEX ix_thread_keys_ticket_id ON public.thread_keys USING btree (ticket_id);
CREATE INDEX ix_ticket_search_document ON public.ticket_search USING gin (document);
CREATE INDEX ix_tickets_assignee_urgency_updated_at ON public.tickets USING btree (assignee, urgency, updated_at);
CREATE INDEX ix_tickets_cause_created_at_state ON public.tickets USING btree (cause, created_at, state);
CREATE INDEX ix_tickets_cause_urgency_updated_at ON public.tickets USING btree (cause, urgency, updated_at);
CREATE INDEX ix_tickets_channel_urgency_updated_at ON public.tickets USING btree (channel, urgency, updated_at);
CREATE INDEX ix_tickets_corrections ON public.tickets USING btree (staff_verdict, created_at, state, bot_cause, cause);
CREATE INDEX ix_tickets_due_at ON public.tickets USING btree (due_at);
CREATE INDEX ix_tickets_figures ON public.tickets USING btree (created_at, state, first_reply_at, channel, sent_unchanged, staff_verdict);
CREATE INDEX ix_tickets_judged_at ON public.tickets USING btree (judged_at);
CREATE INDEX ix_tickets_state_urgency_updated_at ON public.tickets USING btree (state, urgency, updated_at);
CREATE INDEX ix_tickets_urgency_updated_at ON public.tickets USING btree (urgency, updated_at);
CREATE INDEX ix_votes_created_at ON public.votes USING btree (created_at);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT fk_drafts_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.events
    ADD CONSTRAINT fk_events_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.learned_threads
    ADD CONSTRAINT fk_learned_threads_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.model_pieces
    ADD CONSTRAINT fk_model_pieces_training_id FOREIGN KEY (training_id) REFERENCES public.trainings(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT fk_outbox_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.raw_copies
    ADD CONSTRAINT fk_raw_copies_arrival_id FOREIGN KEY (arrival_id) REFERENCES public.arrivals(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.staff_tokens
    ADD CONSTRAINT fk_staff_tokens_name FOREIGN KEY (name) REFERENCES public.staff_accounts(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.symptoms
    ADD CONSTRAINT fk_symptoms_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.thread_keys
    ADD CONSTRAINT fk_thread_keys_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.votes
    ADD CONSTRAINT fk_votes_ticket_id FOREIGN KEY (ticket_id) REFERENCES public.tickets(id) ON DELETE CASCADE;
