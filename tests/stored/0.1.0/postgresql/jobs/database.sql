CREATE TABLE book (number VARCHAR(9) PRIMARY KEY, price INTEGER, CONSTRAINT positive CHECK (price >= 0));
INSERT INTO book OVERRIDING SYSTEM VALUE VALUES
('a','1');
CREATE TABLE staging (id INTEGER PRIMARY KEY, number VARCHAR(9), price INTEGER, shard INTEGER, done INTEGER NOT NULL DEFAULT 0);
INSERT INTO staging OVERRIDING SYSTEM VALUE VALUES
('1','a','1','0','1'),
('2','b','-2','1','2'),
('3','c','-3','0','2'),
('4','d','-4','1','2');
CREATE TABLE ev (id INTEGER PRIMARY KEY, at TIMESTAMP, who VARCHAR(9), unit VARCHAR(9));
INSERT INTO ev OVERRIDING SYSTEM VALUE VALUES
('1','2024-03-10 07:50:00','ann','北'),
('2','2024-03-10 08:10:00','ann','北'),
('3','2024-03-10 08:20:00','波','south'),
('4','2024-03-10 09:00:00','cy',NULL),
('5',NULL,'di','south'),
('6','2024-03-10 09:00:00',NULL,'south'),
('7','2024-03-11 09:00:00','ann','北'),
('8','2024-03-11 09:05:00','波','北');
CREATE TABLE public.gui_importer_retries (
    source character varying(128) NOT NULL,
    row_id bigint NOT NULL,
    version integer NOT NULL,
    attempts integer NOT NULL,
    failed_at bigint NOT NULL,
    next_try bigint,
    column_name character varying(128),
    kind character varying(40) NOT NULL,
    reason text NOT NULL
);
ALTER TABLE ONLY public.gui_importer_retries
    ADD CONSTRAINT gui_importer_retries_pkey PRIMARY KEY (source, row_id);
CREATE INDEX gui_importer_retries_due ON public.gui_importer_retries USING btree (source, next_try, row_id);
INSERT INTO gui_importer_retries OVERRIDING SYSTEM VALUE VALUES
('staging','2','1','1','1798690946',NULL,'price','check','price -2 breaks the table''s rule price >= 0'),
('staging','3','1','1','1798690946','1798691006','price','check','price -3 breaks the table''s rule price >= 0'),
('staging','4','1','1','1798690946','1798691006','price','check','price -4 breaks the table''s rule price >= 0');
CREATE TABLE public.gui_importer_rollup_buckets (
    rollup_id bigint NOT NULL,
    bucket bigint NOT NULL,
    series bigint NOT NULL,
    events bigint NOT NULL,
    no_id bigint NOT NULL,
    ids bytea NOT NULL
);
ALTER TABLE ONLY public.gui_importer_rollup_buckets
    ADD CONSTRAINT gui_importer_rollup_buckets_pkey PRIMARY KEY (rollup_id, bucket, series);
INSERT INTO gui_importer_rollup_buckets OVERRIDING SYSTEM VALUE VALUES
('1269632959310445956','2','16777217','1','0',E'\\x3a3000000100000000010000100000000000'),
('1269632959310445956','1710056700','16777216','1','0',E'\\x3a3000000100000000010000100000000100'),
('1269632959310445956','1710057600','16777216','1','0',E'\\x3a3000000100000000010000100000000100'),
('1269632959310445956','1710058500','16777217','1','0',E'\\x3a3000000100000000010000100000000200'),
('1269632959310445956','1710061200','-1','1','0',E'\\x3a3000000100000000010000100000000300'),
('1269632959310445956','1710061200','16777217','0','1',E'\\x3a30000000000000'),
('1269632959310445956','1710147600','16777216','1','0',E'\\x3a3000000100000000010000100000000100');
CREATE TABLE public.gui_importer_rollups (
    rollup_id bigint NOT NULL,
    format integer NOT NULL,
    name text NOT NULL,
    table_name text NOT NULL,
    definition text NOT NULL,
    built character varying(32) NOT NULL,
    refreshed character varying(32) NOT NULL,
    table_written bigint NOT NULL,
    totals text NOT NULL
);
ALTER TABLE ONLY public.gui_importer_rollups
    ADD CONSTRAINT gui_importer_rollups_pkey PRIMARY KEY (rollup_id);
INSERT INTO gui_importer_rollups OVERRIDING SYSTEM VALUE VALUES
('1269632959310445956','1','visits','ev','{"time": "at", "distinct": "who", "group": "unit", "source_tz": "Asia/Shanghai", "ids": "gui_importer_rollup_233d48e63da77b09_ids_15e498ef", "groups": "gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea", "dates": false, "zoned": false, "triggers": false, "insert_triggers": false}','2026-12-31T04:22:26+00:00','2026-12-31T04:22:26+00:00','0','{"events": 5, "no_id": 1, "no_time": 1, "unreadable": 0, "bitmap_bytes": 116}');
CREATE TABLE public.gui_importer_rollup_marks_3cf804e7182ab128 (
    token bigint NOT NULL,
    rollup_id bigint NOT NULL,
    buckets text NOT NULL
);
ALTER TABLE ONLY public.gui_importer_rollup_marks_3cf804e7182ab128
    ADD CONSTRAINT gui_importer_rollup_marks_3cf804e7182ab128_pkey PRIMARY KEY (token);
INSERT INTO gui_importer_rollup_marks_3cf804e7182ab128 OVERRIDING SYSTEM VALUE VALUES
('4880803897421657530','1269632959310445956','1710147600');
CREATE TABLE public.gui_importer_rollup_233d48e63da77b09_ids_15e498ef (
    code bigint NOT NULL,
    value character varying(9)
);
ALTER TABLE ONLY public.gui_importer_rollup_233d48e63da77b09_ids_15e498ef
    ADD CONSTRAINT gui_importer_rollup_233d48e63da77b09_ids_15e498ef_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.gui_importer_rollup_233d48e63da77b09_ids_15e498ef
    ADD CONSTRAINT gui_importer_rollup_233d48e63da77b09_ids_15e498ef_value_excl EXCLUDE USING hash (value WITH =);
INSERT INTO gui_importer_rollup_233d48e63da77b09_ids_15e498ef OVERRIDING SYSTEM VALUE VALUES
('16777216','di'),
('16777217','ann'),
('16777218','波'),
('16777219','cy');
CREATE TABLE public.gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea (
    code bigint NOT NULL,
    value character varying(9)
);
ALTER TABLE ONLY public.gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea
    ADD CONSTRAINT gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea
    ADD CONSTRAINT gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea_value_excl EXCLUDE USING hash (value WITH =);
INSERT INTO gui_importer_rollup_233d48e63da77b09_groups_7c37b0ea OVERRIDING SYSTEM VALUE VALUES
('16777216','北'),
('16777217','south');
