CREATE TABLE book (number VARCHAR(9) PRIMARY KEY, price INTEGER, CONSTRAINT positive CHECK (price >= 0));
INSERT INTO "book" VALUES('a',1);
CREATE TABLE ev (id INTEGER PRIMARY KEY, at DATETIME, who VARCHAR(9), unit VARCHAR(9));
INSERT INTO "ev" VALUES(1,'2024-03-10 07:50:00','ann','北');
INSERT INTO "ev" VALUES(2,'2024-03-10 08:10:00','ann','北');
INSERT INTO "ev" VALUES(3,'2024-03-10 08:20:00','波','south');
INSERT INTO "ev" VALUES(4,'2024-03-10 09:00:00','cy',NULL);
INSERT INTO "ev" VALUES(5,NULL,'di','south');
INSERT INTO "ev" VALUES(6,'2024-03-10 09:00:00',NULL,'south');
INSERT INTO "ev" VALUES(7,'2024-03-11 09:00:00','ann','北');
INSERT INTO "ev" VALUES(8,'2024-03-11 09:05:00','波','北');
CREATE TABLE "gui_importer_retries" (
    source VARCHAR(128) NOT NULL,
    row_id BIGINT NOT NULL,
    version INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    failed_at BIGINT NOT NULL,
    next_try BIGINT,
    column_name VARCHAR(128),
    kind VARCHAR(40) NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (source, row_id));
INSERT INTO "gui_importer_retries" VALUES('staging',2,1,1,1798690935,NULL,'price','check','price -2 breaks the table''s rule price >= 0');
INSERT INTO "gui_importer_retries" VALUES('staging',3,1,1,1798690935,1798690995,'price','check','price -3 breaks the table''s rule price >= 0');
INSERT INTO "gui_importer_retries" VALUES('staging',4,1,1,1798690935,1798690995,'price','check','price -4 breaks the table''s rule price >= 0');
CREATE TABLE "gui_importer_rollup_233d48e63da77b09_groups_c72f90be" (code INTEGER PRIMARY KEY, value COLLATE BINARY UNIQUE);
INSERT INTO "gui_importer_rollup_233d48e63da77b09_groups_c72f90be" VALUES(16777216,'北');
INSERT INTO "gui_importer_rollup_233d48e63da77b09_groups_c72f90be" VALUES(16777217,'south');
CREATE TABLE "gui_importer_rollup_233d48e63da77b09_ids_cf5b2d73" (code INTEGER PRIMARY KEY, value COLLATE BINARY UNIQUE);
INSERT INTO "gui_importer_rollup_233d48e63da77b09_ids_cf5b2d73" VALUES(16777216,'ann');
INSERT INTO "gui_importer_rollup_233d48e63da77b09_ids_cf5b2d73" VALUES(16777217,'波');
INSERT INTO "gui_importer_rollup_233d48e63da77b09_ids_cf5b2d73" VALUES(16777218,'cy');
INSERT INTO "gui_importer_rollup_233d48e63da77b09_ids_cf5b2d73" VALUES(16777219,'di');
CREATE TABLE "gui_importer_rollup_buckets" (rollup_id BIGINT NOT NULL, bucket BIGINT NOT NULL, series BIGINT NOT NULL,
                events BIGINT NOT NULL, no_id BIGINT NOT NULL, ids BLOB NOT NULL,
                PRIMARY KEY (rollup_id, bucket, series));
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,2,16777217,1,0,X'3A3000000100000000010000100000000300');
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,1710056700,16777216,1,0,X'3A3000000100000000010000100000000000');
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,1710057600,16777216,1,0,X'3A3000000100000000010000100000000000');
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,1710058500,16777217,1,0,X'3A3000000100000000010000100000000100');
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,1710061200,-1,1,0,X'3A3000000100000000010000100000000200');
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,1710061200,16777217,0,1,X'3A30000000000000');
INSERT INTO "gui_importer_rollup_buckets" VALUES(1269632959310445956,1710147600,16777216,1,0,X'3A3000000100000000010000100000000000');
CREATE TABLE "gui_importer_rollup_marks_3cf804e7182ab128" (token BIGINT PRIMARY KEY, rollup_id BIGINT NOT NULL, buckets TEXT NOT NULL);
INSERT INTO "gui_importer_rollup_marks_3cf804e7182ab128" VALUES(1384738428084045263,1269632959310445956,'1710147600');
CREATE TABLE "gui_importer_rollups" (rollup_id BIGINT PRIMARY KEY, format INTEGER NOT NULL, name TEXT NOT NULL,
                table_name TEXT NOT NULL, definition TEXT NOT NULL, built VARCHAR(32) NOT NULL,
                refreshed VARCHAR(32) NOT NULL, table_written BIGINT NOT NULL, totals TEXT NOT NULL);
INSERT INTO "gui_importer_rollups" VALUES(1269632959310445956,1,'visits','ev','{"time": "at", "distinct": "who", "group": "unit", "source_tz": "Asia/Shanghai", "ids": "gui_importer_rollup_233d48e63da77b09_ids_cf5b2d73", "groups": "gui_importer_rollup_233d48e63da77b09_groups_c72f90be", "dates": false, "zoned": false, "triggers": false, "insert_triggers": false}','2026-12-31T04:22:15+00:00','2026-12-31T04:22:15+00:00',0,'{"events": 5, "no_id": 1, "no_time": 1, "unreadable": 0, "bitmap_bytes": 116}');
CREATE TABLE staging (id INTEGER PRIMARY KEY, number VARCHAR(9), price INTEGER, shard INTEGER, done INTEGER NOT NULL DEFAULT 0);
INSERT INTO "staging" VALUES(1,'a',1,0,1);
INSERT INTO "staging" VALUES(2,'b',-2,1,2);
INSERT INTO "staging" VALUES(3,'c',-3,0,2);
INSERT INTO "staging" VALUES(4,'d',-4,1,2);
CREATE INDEX gui_importer_retries_due ON "gui_importer_retries" (source, next_try, row_id);
