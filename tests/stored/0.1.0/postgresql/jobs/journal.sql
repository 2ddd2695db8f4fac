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
INSERT INTO "commits" VALUES(1,1,1,2,3,'{"inserted":1,"updated":0,"unchanged":0,"skipped":0,"failed":1,"corrected":0}',NULL,NULL,X'939B01A5626174636800CD20000200C2C20102D9406E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F736974697665229B02A562617463680D010100C3C30101A09B03A562617463680D010101C3C20202D9406E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F73697469766522',NULL);
INSERT INTO "commits" VALUES(2,2,1,2,3,'{"inserted":0,"updated":0,"unchanged":0,"skipped":0,"failed":2,"corrected":0}',NULL,NULL,X'939B01A5626174636800CD20000200C2C20304D9406E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F736974697665229B02A562617463680D010100C3C20303D9406E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F736974697665229B03A562617463680D010101C2C20404D9406E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F73697469766522',NULL);
INSERT INTO "commits" VALUES(3,3,1,1,1,'{"inserted":1,"updated":0,"unchanged":0,"skipped":0,"failed":0,"corrected":0}',NULL,NULL,X'919B01A5626174636800CD20000100C2C30202A0',X'91950291A137D3CDD9ECB5F4A9D827C0C0');
INSERT INTO "commits" VALUES(4,4,1,1,1,'{"inserted":1,"updated":0,"unchanged":0,"skipped":0,"failed":0,"corrected":0}',NULL,NULL,X'919B01A5626174636800CD20000100C2C30202A0',X'91950291A138CF0BE16A91A64F3A26C0C0');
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
INSERT INTO "listed" VALUES(1,2,1,'failed',1,X'970103A66661696C656492A162A22D329194A57072696365A5636865636BD92B7072696365202D3220627265616B7320746865207461626C6527732072756C65207072696365203E3D2030D95E6E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F736974697665220A4661696C696E6720726F7720636F6E7461696E732028622C202D32292E90C0');
INSERT INTO "listed" VALUES(2,3,2,'failed',1,X'970002A66661696C656492A163A22D339194A57072696365A5636865636BD92B7072696365202D3320627265616B7320746865207461626C6527732072756C65207072696365203E3D2030D95E6E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F736974697665220A4661696C696E6720726F7720636F6E7461696E732028632C202D33292E90C0');
INSERT INTO "listed" VALUES(2,4,2,'failed',1,X'970103A66661696C656492A164A22D349194A57072696365A5636865636BD92B7072696365202D3420627265616B7320746865207461626C6527732072756C65207072696365203E3D2030D95E6E657720726F7720666F722072656C6174696F6E2022626F6F6B222076696F6C6174657320636865636B20636F6E73747261696E742022706F736974697665220A4661696C696E6720726F7720636F6E7461696E732028642C202D34292E90C0');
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
INSERT INTO "runs" VALUES(1,'$NOW','finished','{"token":"f74c7c60a384","file":"staging","file_digest":"","database":"postgresql://$USER@$HOST:$PORT/$DATABASE","place":"$PLACE:$PORT/$DATABASE","table":{"name":"book","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":false,"again":false},"total":2,"finder":{"columns":["number"],"lasting":true},"fingerprinted":["number","price"],"staged":true,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":null,"delimiter":null,"escape":null,"exact":true,"skip_hidden":false},"headers":["number","price"],"first_column":0,"first_row":2,"text_file":false,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"number","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"price","rules":[],"date_order":null,"decimal":"point","currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"upsert","key":["number"],"blank":"clear","nulls":[],"tz":null,"new_table":null,"version":1}','[]',4.62683300000890085357e-02,NULL,0,'This import cannot be undone: its rows came from a staging table.',NULL);
INSERT INTO "runs" VALUES(2,'$NOW','finished','{"token":"785c629ee7f8","file":"staging","file_digest":"","database":"postgresql://$USER@$HOST:$PORT/$DATABASE","place":"$PLACE:$PORT/$DATABASE","table":{"name":"book","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":false,"again":false},"total":2,"finder":{"columns":["number"],"lasting":true},"fingerprinted":["number","price"],"staged":true,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":null,"delimiter":null,"escape":null,"exact":true,"skip_hidden":false},"headers":["number","price"],"first_column":0,"first_row":2,"text_file":false,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"number","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"price","rules":[],"date_order":null,"decimal":"point","currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"upsert","key":["number"],"blank":"clear","nulls":[],"tz":null,"new_table":null,"version":1}','[]',3.77969999999550054781e-02,NULL,0,'This import cannot be undone: its rows came from a staging table.',NULL);
INSERT INTO "runs" VALUES(3,'$NOW','finished','{"token":"56aa0163a0fd","file":"$FOLDER/inbox/first.csv","file_digest":"ea6a281010b1d1a53dcaa5cc33b1fee9f3478527fdc0045a44d03fa73d782630","database":"postgresql://$USER@$HOST:$PORT/$DATABASE","place":"$PLACE:$PORT/$DATABASE","table":{"name":"ev","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":true,"again":false},"total":1,"finder":{"columns":["id"],"lasting":true},"fingerprinted":["id","at","who","unit"],"staged":false,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":"utf-8-sig","delimiter":",","escape":null,"exact":false,"skip_hidden":false},"headers":["id","at","who","unit"],"first_column":0,"first_row":2,"text_file":true,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"id","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"at","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":2,"column":"who","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":3,"column":"unit","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"insert","key":[],"blank":"keep","nulls":[],"tz":null,"new_table":null,"version":1}','[]',2.78266999999914332875e-02,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,'$NOW','running','{"token":"bc7c8eef25a2","file":"$FOLDER/inbox/second.csv","file_digest":"34c6a1edda9283c3972d8a913c92bed37a9f93554cd13dc7b1e113916ae62f29","database":"postgresql://$USER@$HOST:$PORT/$DATABASE","place":"$PLACE:$PORT/$DATABASE","table":{"name":"ev","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":true,"again":false},"total":2,"finder":{"columns":["id"],"lasting":true},"fingerprinted":["id","at","who","unit"],"staged":false,"transactional":true}','{"layout":{"options":{"sheet":null,"header_row":1,"encoding":"utf-8-sig","delimiter":",","escape":null,"exact":false,"skip_hidden":false},"headers":["id","at","who","unit"],"first_column":0,"first_row":2,"text_file":true,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"id","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"at","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":2,"column":"who","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":3,"column":"unit","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"insert","key":[],"blank":"keep","nulls":[],"tz":null,"new_table":null,"version":1}','[]',3.34443799998780377791e-02,NULL,0,NULL,NULL);
CREATE INDEX commits_of_run ON commits (run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('commits',4);
COMMIT;
PRAGMA user_version = 1;
