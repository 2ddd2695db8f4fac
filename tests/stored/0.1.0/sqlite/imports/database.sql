CREATE TABLE "created" (
    "id" INTEGER PRIMARY KEY,
    "code" TEXT,
    "unit_price" DECIMAL(15, 2),
    "day" DATE
);
INSERT INTO "created" VALUES(1,'A',1.5,'2024-03-05');
INSERT INTO "created" VALUES(2,'B',2.25,NULL);
CREATE TABLE dry_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "dry_coded" VALUES(1,'A',1,'none',1.5,'a1','2024-03-02','2024-07-01 12:01:00',1.1,'书é1','0xff01','x1',1);
INSERT INTO "dry_coded" VALUES(2,'B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "dry_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
CREATE TABLE finished_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "finished_coded" VALUES(1,'A',21,'none',21.5,'a21','2024-03-22','2024-07-01 12:21:00',21.1,'书é21','0xff21','x21',1);
INSERT INTO "finished_coded" VALUES(2,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "finished_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "finished_coded" VALUES(4,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "finished_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "finished_coded" VALUES(6,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "finished_coded" VALUES(7,'H',8,'none',8.5,'a8','2024-03-09','2024-07-01 12:08:00',8.1,'书é8','0xff08','x8',0);
CREATE TABLE finished_numbered (id INTEGER PRIMARY KEY, code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "finished_numbered" VALUES(1,'A',1,'none',1.5,'a1','2024-03-02','2024-07-01 12:01:00',1.1,'书é1','0xff01','x1',1);
INSERT INTO "finished_numbered" VALUES(2,'B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "finished_numbered" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "finished_numbered" VALUES(4,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "finished_numbered" VALUES(5,'D',4,'none',4.5,'a4','2024-03-05','2024-07-01 12:04:00',4.1,'书é4','0xff04','x4',0);
INSERT INTO "finished_numbered" VALUES(6,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "finished_numbered" VALUES(7,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "finished_numbered" VALUES(8,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "finished_numbered" VALUES(9,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "finished_numbered" VALUES(10,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "finished_numbered" VALUES(11,'H',8,'none',8.5,'a8','2024-03-09','2024-07-01 12:08:00',8.1,'书é8','0xff08','x8',0);
INSERT INTO "finished_numbered" VALUES(12,'A',21,'none',21.5,'a21','2024-03-22','2024-07-01 12:21:00',21.1,'书é21','0xff21','x21',1);
CREATE TABLE finished_timed (code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5) NOT NULL, day DATE, seen DATETIME NOT NULL, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN, PRIMARY KEY (fixed, seen));
INSERT INTO "finished_timed" VALUES('A',21,'none',21.5,'a1','2024-03-22','2024-07-01 12:01:00',21.1,'书é21','0xff21','x21',1);
INSERT INTO "finished_timed" VALUES('B',12,'none',12.5,'a2','2024-03-13','2024-07-01 12:02:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "finished_timed" VALUES('C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "finished_timed" VALUES('D',14,'none',14.5,'a4','2024-03-15','2024-07-01 12:04:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "finished_timed" VALUES('F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "finished_timed" VALUES('G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "finished_timed" VALUES('H',8,'none',8.5,'a8','2024-03-09','2024-07-01 12:08:00',8.1,'书é8','0xff08','x8',0);
CREATE TABLE landed_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "landed_coded" VALUES(1,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "landed_coded" VALUES(2,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "landed_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "landed_coded" VALUES(4,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "landed_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "landed_coded" VALUES(6,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
CREATE TABLE landed_keyless (code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "landed_keyless" VALUES('A',1,'none',1.5,'a1','2024-03-02','2024-07-01 12:01:00',1.1,'书é1','0xff01','x1',1);
INSERT INTO "landed_keyless" VALUES('B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "landed_keyless" VALUES('C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "landed_keyless" VALUES('A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "landed_keyless" VALUES('D',4,'none',4.5,'a4','2024-03-05','2024-07-01 12:04:00',4.1,'书é4','0xff04','x4',0);
INSERT INTO "landed_keyless" VALUES('F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "landed_keyless" VALUES('B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "landed_keyless" VALUES('C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "landed_keyless" VALUES('G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "landed_keyless" VALUES('D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
CREATE TABLE landed_timed (code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5) NOT NULL, day DATE, seen DATETIME NOT NULL, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN, PRIMARY KEY (fixed, seen));
INSERT INTO "landed_timed" VALUES('A',11,'none',11.5,'a1','2024-03-12','2024-07-01 12:01:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "landed_timed" VALUES('B',12,'none',12.5,'a2','2024-03-13','2024-07-01 12:02:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "landed_timed" VALUES('C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "landed_timed" VALUES('D',14,'none',14.5,'a4','2024-03-15','2024-07-01 12:04:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "landed_timed" VALUES('F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "landed_timed" VALUES('G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
CREATE TABLE stock (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "stock" VALUES(1,'A',1,'none',1.5,'a1','2024-03-02','2024-07-01 12:01:00',1.1,'书é1','0xff01','x1',1);
INSERT INTO "stock" VALUES(2,'B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "stock" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
CREATE TABLE stopped_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "stopped_coded" VALUES(1,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "stopped_coded" VALUES(2,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "stopped_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "stopped_coded" VALUES(4,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "stopped_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "stopped_coded" VALUES(6,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
CREATE TABLE undo_landed_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "undo_landed_coded" VALUES(1,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "undo_landed_coded" VALUES(2,'B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "undo_landed_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "undo_landed_coded" VALUES(4,'D',4,'none',4.5,'a4','2024-03-05','2024-07-01 12:04:00',4.1,'书é4','0xff04','x4',0);
INSERT INTO "undo_landed_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
CREATE TABLE undo_unlanded_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "undo_unlanded_coded" VALUES(1,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "undo_unlanded_coded" VALUES(2,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "undo_unlanded_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "undo_unlanded_coded" VALUES(4,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "undo_unlanded_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "undo_unlanded_coded" VALUES(6,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
CREATE TABLE unlanded_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "unlanded_coded" VALUES(1,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "unlanded_coded" VALUES(2,'B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "unlanded_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "unlanded_coded" VALUES(4,'D',4,'none',4.5,'a4','2024-03-05','2024-07-01 12:04:00',4.1,'书é4','0xff04','x4',0);
INSERT INTO "unlanded_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
CREATE TABLE unlanded_keyless (code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "unlanded_keyless" VALUES('A',1,'none',1.5,'a1','2024-03-02','2024-07-01 12:01:00',1.1,'书é1','0xff01','x1',1);
INSERT INTO "unlanded_keyless" VALUES('B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "unlanded_keyless" VALUES('C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "unlanded_keyless" VALUES('A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "unlanded_keyless" VALUES('D',4,'none',4.5,'a4','2024-03-05','2024-07-01 12:04:00',4.1,'书é4','0xff04','x4',0);
INSERT INTO "unlanded_keyless" VALUES('F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
CREATE TABLE whole_coded (id INTEGER PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE, v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "whole_coded" VALUES(1,'A',21,'none',21.5,'a21','2024-03-22','2024-07-01 12:21:00',21.1,'书é21','0xff21','x21',1);
INSERT INTO "whole_coded" VALUES(2,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "whole_coded" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "whole_coded" VALUES(4,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "whole_coded" VALUES(5,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "whole_coded" VALUES(6,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "whole_coded" VALUES(7,'H',8,'none',8.5,'a8','2024-03-09','2024-07-01 12:08:00',8.1,'书é8','0xff08','x8',0);
CREATE TABLE whole_numbered (id INTEGER PRIMARY KEY, code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5), day DATE, seen DATETIME, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN);
INSERT INTO "whole_numbered" VALUES(1,'A',1,'none',1.5,'a1','2024-03-02','2024-07-01 12:01:00',1.1,'书é1','0xff01','x1',1);
INSERT INTO "whole_numbered" VALUES(2,'B',2,'none',2.5,'a2','2024-03-03','2024-07-01 12:02:00',2.1,'书é2','0xff02','x2',0);
INSERT INTO "whole_numbered" VALUES(3,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "whole_numbered" VALUES(4,'A',11,'none',11.5,'a11','2024-03-12','2024-07-01 12:11:00',11.1,'书é11','0xff11','x11',1);
INSERT INTO "whole_numbered" VALUES(5,'D',4,'none',4.5,'a4','2024-03-05','2024-07-01 12:04:00',4.1,'书é4','0xff04','x4',0);
INSERT INTO "whole_numbered" VALUES(6,'F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "whole_numbered" VALUES(7,'B',12,'none',12.5,'a12','2024-03-13','2024-07-01 12:12:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "whole_numbered" VALUES(8,'C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "whole_numbered" VALUES(9,'G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "whole_numbered" VALUES(10,'D',14,'none',14.5,'a14','2024-03-15','2024-07-01 12:14:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "whole_numbered" VALUES(11,'H',8,'none',8.5,'a8','2024-03-09','2024-07-01 12:08:00',8.1,'书é8','0xff08','x8',0);
INSERT INTO "whole_numbered" VALUES(12,'A',21,'none',21.5,'a21','2024-03-22','2024-07-01 12:21:00',21.1,'书é21','0xff21','x21',1);
CREATE TABLE whole_timed (code VARCHAR(9), v INTEGER CHECK (v >= 0), note VARCHAR(9) DEFAULT 'none',
  price DECIMAL(8,2), fixed CHAR(5) NOT NULL, day DATE, seen DATETIME NOT NULL, wide REAL, word TEXT, raw BLOB, anything, flag BOOLEAN, PRIMARY KEY (fixed, seen));
INSERT INTO "whole_timed" VALUES('A',21,'none',21.5,'a1','2024-03-22','2024-07-01 12:01:00',21.1,'书é21','0xff21','x21',1);
INSERT INTO "whole_timed" VALUES('B',12,'none',12.5,'a2','2024-03-13','2024-07-01 12:02:00',12.1,'书é12','0xff12','x12',0);
INSERT INTO "whole_timed" VALUES('C',3,'none',3.5,'a3','2024-03-04','2024-07-01 12:03:00',3.1,'书é3','0xff03','x3',1);
INSERT INTO "whole_timed" VALUES('D',14,'none',14.5,'a4','2024-03-15','2024-07-01 12:04:00',14.1,'书é14','0xff14','x14',0);
INSERT INTO "whole_timed" VALUES('F',6,'none',6.5,'a6','2024-03-07','2024-07-01 12:06:00',6.1,'书é6','0xff06','x6',0);
INSERT INTO "whole_timed" VALUES('G',7,'none',7.5,'a7','2024-03-08','2024-07-01 12:07:00',7.1,'书é7','0xff07','x7',1);
INSERT INTO "whole_timed" VALUES('H',8,'none',8.5,'a8','2024-03-09','2024-07-01 12:08:00',8.1,'书é8','0xff08','x8',0);
