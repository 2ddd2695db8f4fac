BEGIN TRANSACTION;
CREATE TABLE commits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    landed INTEGER NOT NULL,
    position INTEGER NOT NULL,  -- data rows of the file that are settled after it
    last_try INTEGER NOT NULL,
    counts TEXT NOT NULL,   -- JSON: what it adds to the run's Counts
    witness BLOB,           -- MessagePack: Witness
    undoing BLOB,           -- MessagePack: an undo's Witness, and the Changes that it leaves
    tries BLOB NOT NULL,    -- MessagePack: each Try as an array
    changes BLOB            -- MessagePack: each Change as an array
);
INSERT INTO "commits" VALUES(1,1,1,2,3,'{"inserted":1,"updated":0,"unchanged":0,"skipped":0,"failed":1,"corrected":0}',NULL,NULL,X'939B01A5626174636800CD20000200C2C20102D921434845434B20636F6E73747261696E74206661696C65643A20706F7369746976659B02A562617463680D010100C3C30101A09B03A562617463680D010101C3C20202D921434845434B20636F6E73747261696E74206661696C65643A20706F736974697665',NULL);
INSERT INTO "commits" VALUES(2,2,1,2,3,'{"inserted":0,"updated":0,"unchanged":0,"skipped":0,"failed":2,"corrected":0}',NULL,NULL,X'939B01A5626174636800CD20000200C2C20304D921434845434B20636F6E73747261696E74206661696C65643A20706F7369746976659B02A562617463680D010100C3C20303D921434845434B20636F6E73747261696E74206661696C65643A20706F7369746976659B03A562617463680D010101C2C20404D921434845434B20636F6E73747261696E74206661696C65643A20706F736974697665',NULL);
INSERT INTO "commits" VALUES(3,3,1,1,1,'{"inserted":1,"updated":0,"unchanged":0,"skipped":0,"failed":0,"corrected":0}',NULL,NULL,X'919B01A5626174636800CD20000100C2C30202A0',X'9195029107C408FDA27CC515DD5094C0C0');
INSERT INTO "commits" VALUES(4,4,1,1,1,'{"inserted":1,"updated":0,"unchanged":0,"skipped":0,"failed":0,"corrected":0}',NULL,NULL,X'919B01A5626174636800CD20000100C2C30202A0',X'9195029108C408B394CF656EA335EFC0C0');
CREATE TABLE edits (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    cells BLOB NOT NULL,    -- MessagePack
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
CREATE TABLE listed (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    in_commit INTEGER NOT NULL,
    list TEXT,              -- failed, corrected, or none once the row has left both
    uses_edit INTEGER NOT NULL,  -- the row's edit, if any, is in these cells
    body BLOB NOT NULL,     -- MessagePack: see pack_listed
    PRIMARY KEY (run, number, in_commit)
) WITHOUT ROWID;
INSERT INTO "listed" VALUES(1,2,1,'failed',1,X'970103A66661696C656492A162A22D329194A57072696365A5636865636BD92B7072696365202D3220627265616B7320746865207461626C6527732072756C65207072696365203E3D2030D921434845434B20636F6E73747261696E74206661696C65643A20706F73697469766590C0');
INSERT INTO "listed" VALUES(2,3,2,'failed',1,X'970002A66661696C656492A163A22D339194A57072696365A5636865636BD92B7072696365202D3320627265616B7320746865207461626C6527732072756C65207072696365203E3D2030D921434845434B20636F6E73747261696E74206661696C65643A20706F73697469766590C0');
INSERT INTO "listed" VALUES(2,4,2,'failed',1,X'970103A66661696C656492A164A22D349194A57072696365A5636865636BD92B7072696365202D3420627265616B7320746865207461626C6527732072756C65207072696365203E3D2030D921434845434B20636F6E73747261696E74206661696C65643A20706F73697469766590C0');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    started TEXT NOT NULL,
    state TEXT NOT NULL,
    header TEXT NOT NULL,   -- JSON: Header
    plan TEXT NOT NULL,     -- JSON: Plan
    notes TEXT NOT NULL,    -- JSON: sentences
    seconds REAL NOT NULL,
    stop_reason TEXT,
    rolled_back INTEGER NOT NULL DEFAULT 0,
    no_undo TEXT,
    intent BLOB             -- MessagePack: Intent
);
INSERT INTO "runs" VALUES(1,'$NOW','finished','{"token":"b0c3847efc28","file":"staging","file_digest":"","database":"sqlite:///$DATABASE","place":"$DATABASE","table":{"name":"book","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":false,"again":false},"total":2,"finder":{"columns":["number"],"lasting":true},"fingerprinted":["number","price"],"staged":true,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":null,"delimiter":null,"escape":null,"exact":true,"skip_hidden":false},"headers":["number","price"],"first_column":0,"first_row":2,"text_file":false,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"number","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"price","rules":[],"date_order":null,"decimal":"point","currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"upsert","key":["number"],"blank":"clear","nulls":[],"tz":null,"new_table":null,"version":1}','[]',1.47973699999965901952e-02,NULL,0,'This import cannot be undone: its rows came from a staging table.',NULL);
INSERT INTO "runs" VALUES(2,'$NOW','finished','{"token":"4aa87d11dd84","file":"staging","file_digest":"","database":"sqlite:///$DATABASE","place":"$DATABASE","table":{"name":"book","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":false,"again":false},"total":2,"finder":{"columns":["number"],"lasting":true},"fingerprinted":["number","price"],"staged":true,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":null,"delimiter":null,"escape":null,"exact":true,"skip_hidden":false},"headers":["number","price"],"first_column":0,"first_row":2,"text_file":false,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"number","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"price","rules":[],"date_order":null,"decimal":"point","currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"upsert","key":["number"],"blank":"clear","nulls":[],"tz":null,"new_table":null,"version":1}','[]',0.00917277999997168,NULL,0,'This import cannot be undone: its rows came from a staging table.',NULL);
INSERT INTO "runs" VALUES(3,'$NOW','finished','{"token":"45733c77f9c1","file":"$FOLDER/inbox/first.csv","file_digest":"ea6a281010b1d1a53dcaa5cc33b1fee9f3478527fdc0045a44d03fa73d782630","database":"sqlite:///$DATABASE","place":"$DATABASE","table":{"name":"ev","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":true,"again":false},"total":1,"finder":{"columns":["id"],"lasting":true},"fingerprinted":["id","at","who","unit"],"staged":false,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":"utf-8-sig","delimiter":",","escape":null,"exact":false,"skip_hidden":false},"headers":["id","at","who","unit"],"first_column":0,"first_row":2,"text_file":true,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"id","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"at","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":2,"column":"who","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":3,"column":"unit","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"insert","key":[],"blank":"keep","nulls":[],"tz":null,"new_table":null,"version":1}','[]',5.58877000014490477042e-03,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,'$NOW','running','{"token":"724259879a8e","file":"$FOLDER/inbox/second.csv","file_digest":"34c6a1edda9283c3972d8a913c92bed37a9f93554cd13dc7b1e113916ae62f29","database":"sqlite:///$DATABASE","place":"$DATABASE","table":{"name":"ev","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":true,"again":false},"total":2,"finder":{"columns":["id"],"lasting":true},"fingerprinted":["id","at","who","unit"],"staged":false,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":"utf-8-sig","delimiter":",","escape":null,"exact":false,"skip_hidden":false},"headers":["id","at","who","unit"],"first_column":0,"first_row":2,"text_file":true,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"id","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"at","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":2,"column":"who","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":3,"column":"unit","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"insert","key":[],"blank":"keep","nulls":[],"tz":null,"new_table":null,"version":1}','[]',1.13838600000235601328e-02,NULL,0,NULL,NULL);
CREATE INDEX commits_of_run ON commits (run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('commits',4);
COMMIT;
PRAGMA user_version = 1;
