SET time_zone = '+00:00', foreign_key_checks = 0;
CREATE TABLE book (number VARCHAR(9) PRIMARY KEY, price INTEGER, CONSTRAINT positive CHECK (price >= 0));
INSERT INTO book VALUES
('a','1');
CREATE TABLE ev (id INTEGER PRIMARY KEY, at DATETIME, who VARCHAR(9), unit VARCHAR(9));
INSERT INTO ev VALUES
('1','2024-03-10 07:50:00','ann','北'),
('2','2024-03-10 08:10:00','ann','北'),
('3','2024-03-10 08:20:00','波','south'),
('4','2024-03-10 09:00:00','cy',NULL),
('5',NULL,'di','south'),
('6','2024-03-10 09:00:00',NULL,'south'),
('7','2024-03-11 09:00:00','ann','北'),
('8','2024-03-11 09:05:00','波','北');
CREATE TABLE `gui_importer_retries` (
  `source` varchar(128) NOT NULL,
  `row_id` bigint(20) NOT NULL,
  `version` int(11) NOT NULL,
  `attempts` int(11) NOT NULL,
  `failed_at` bigint(20) NOT NULL,
  `next_try` bigint(20) DEFAULT NULL,
  `column_name` varchar(128) DEFAULT NULL,
  `kind` varchar(40) NOT NULL,
  `reason` text NOT NULL,
  PRIMARY KEY (`source`,`row_id`),
  KEY `gui_importer_retries_due` (`source`,`next_try`,`row_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO gui_importer_retries VALUES
('staging','2','1','1','1798690940',NULL,'price','check','price -2 breaks the table\'s rule price >= 0'),
('staging','3','1','1','1798690940','1798691000','price','check','price -3 breaks the table\'s rule price >= 0'),
('staging','4','1','1','1798690940','1798691000','price','check','price -4 breaks the table\'s rule price >= 0');
CREATE TABLE `gui_importer_rollup_233d48e63da77b09_groups_3e8602e2` (
  `code` bigint(20) NOT NULL,
  `value` varchar(9) DEFAULT NULL,
  PRIMARY KEY (`code`),
  KEY `value` (`value`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO gui_importer_rollup_233d48e63da77b09_groups_3e8602e2 VALUES
('16777216','south'),
('16777217','北');
CREATE TABLE `gui_importer_rollup_233d48e63da77b09_ids_a9465079` (
  `code` bigint(20) NOT NULL,
  `value` varchar(9) DEFAULT NULL,
  PRIMARY KEY (`code`),
  KEY `value` (`value`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO gui_importer_rollup_233d48e63da77b09_ids_a9465079 VALUES
('16777219','ann'),
('16777217','cy'),
('16777218','di'),
('16777216','波');
CREATE TABLE `gui_importer_rollup_buckets` (
  `rollup_id` bigint(20) NOT NULL,
  `bucket` bigint(20) NOT NULL,
  `series` bigint(20) NOT NULL,
  `events` bigint(20) NOT NULL,
  `no_id` bigint(20) NOT NULL,
  `ids` longblob NOT NULL,
  PRIMARY KEY (`rollup_id`,`bucket`,`series`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO gui_importer_rollup_buckets VALUES
('1269632959310445956','2','16777216','1','0',X'3A3000000100000000010000100000000200'),
('1269632959310445956','1710056700','16777217','1','0',X'3A3000000100000000010000100000000300'),
('1269632959310445956','1710057600','16777217','1','0',X'3A3000000100000000010000100000000300'),
('1269632959310445956','1710058500','16777216','1','0',X'3A3000000100000000010000100000000000'),
('1269632959310445956','1710061200','-1','1','0',X'3A3000000100000000010000100000000100'),
('1269632959310445956','1710061200','16777216','0','1',X'3A30000000000000'),
('1269632959310445956','1710147600','16777217','1','0',X'3A3000000100000000010000100000000300');
CREATE TABLE `gui_importer_rollup_marks_3cf804e7182ab128` (
  `token` bigint(20) NOT NULL,
  `rollup_id` bigint(20) NOT NULL,
  `buckets` mediumtext NOT NULL,
  PRIMARY KEY (`token`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO gui_importer_rollup_marks_3cf804e7182ab128 VALUES
('4106301917566235041','1269632959310445956','1710147600');
CREATE TABLE `gui_importer_rollups` (
  `rollup_id` bigint(20) NOT NULL,
  `format` int(11) NOT NULL,
  `name` mediumtext NOT NULL,
  `table_name` mediumtext NOT NULL,
  `definition` mediumtext NOT NULL,
  `built` varchar(32) NOT NULL,
  `refreshed` varchar(32) NOT NULL,
  `table_written` bigint(20) NOT NULL,
  `totals` mediumtext NOT NULL,
  PRIMARY KEY (`rollup_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO gui_importer_rollups VALUES
('1269632959310445956','1','visits','ev','{"time": "at", "distinct": "who", "group": "unit", "source_tz": "Asia/Shanghai", "ids": "gui_importer_rollup_233d48e63da77b09_ids_a9465079", "groups": "gui_importer_rollup_233d48e63da77b09_groups_3e8602e2", "dates": false, "zoned": false, "triggers": false, "insert_triggers": false}','2026-12-31T04:22:20+00:00','2026-12-31T04:22:21+00:00','1798690941','{"events": 5, "no_id": 1, "no_time": 1, "unreadable": 0, "bitmap_bytes": 116}');
CREATE TABLE staging (id INTEGER PRIMARY KEY, number VARCHAR(9), price INTEGER, shard INTEGER, done INTEGER NOT NULL DEFAULT 0);
INSERT INTO staging VALUES
('1','a','1','0','1'),
('2','b','-2','1','2'),
('3','c','-3','0','2'),
('4','d','-4','1','2');
