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
INSERT INTO "commits" VALUES(1,1,1,3,3,'{"inserted":1,"updated":1,"unchanged":0,"skipped":0,"failed":1,"corrected":2}',NULL,NULL,X'939B01A5626174636800CD20000300C2C20204BF434845434B20636F6E73747261696E74206661696C65643A2076203E3D20309B02A562617463680C020200C3C30203A09B03A562617463680D010102C3C20404BF434845434B20636F6E73747261696E74206661696C65643A2076203E3D2030',X'92950291A141C408911505B3C38A338DC408BBE6CE9001B0BB2D81A176CB3FF8000000000000950391A3E4B999C408809073C860B571B3C0C0');
CREATE TABLE edits (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    cells BLOB NOT NULL,    -- MessagePack
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
INSERT INTO "edits" VALUES(1,4,X'93A143A13492A464617465AA323032342D30332D3036');
CREATE TABLE listed (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    in_commit INTEGER NOT NULL,
    list TEXT,              -- failed, corrected, or none once the row has left both
    uses_edit INTEGER NOT NULL,  -- the row's edit, if any, is in these cells
    body BLOB NOT NULL,     -- MessagePack: see pack_listed
    PRIMARY KEY (run, number, in_commit)
) WITHOUT ROWID;
INSERT INTO "listed" VALUES(1,2,1,'corrected',1,X'970002A77570646174656493A141CB4004000000000000C0909195A176A775706461746564A3312E35A3322E35BF746865206578697374696E67207265636F726420776173207570646174656491A141');
INSERT INTO "listed" VALUES(1,3,1,'corrected',1,X'970102A8696E73657274656493A420E4B999CB400800000000000092A464617465AA323032342D30332D3035909195A4636F6465A77472696D6D6564A420E4B999A3E4B999D936636F64653A20737061636573206F7220696E76697369626C65206D61726B732061726F756E6420697420776572652072656D6F76656491A3E4B999');
INSERT INTO "listed" VALUES(1,4,1,'failed',1,X'970203A66661696C656493A143CBBFF000000000000092A464617465AA323032342D30332D30369194A176A5636865636BD92376202D3120627265616B7320746865207461626C6527732072756C652076203E3D2030BF434845434B20636F6E73747261696E74206661696C65643A2076203E3D203090C0');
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
INSERT INTO "runs" VALUES(1,'$NOW','finished','{"token":"39931ffe733f","file":"$FOLDER/rows.xlsx","file_digest":"6688c4cb747fe83f50d256d4400b739d99199a5c7de5c9d28c5cee4b524caf36","database":"sqlite:///$DATABASE","place":"$DATABASE","table":{"name":"item","schema":null},"settings":{"strategy":"adaptive","dry_run":false,"all_or_nothing":false,"max_failures":null,"max_rate":null,"undo":true,"again":false},"total":3,"finder":{"columns":["code"],"lasting":true},"fingerprinted":["id","code","v","day"],"staged":false,"transactional":true}','{"layout":{"options":{"sheet":"Sheet1","header_row":1,"encoding":null,"delimiter":null,"escape":null,"exact":false,"skip_hidden":false},"headers":["code","v","day"],"first_column":0,"first_row":2,"text_file":false,"date_1904":false,"header_height":1},"feeds":[{"index":0,"column":"code","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":1,"column":"v","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null},{"index":2,"column":"day","rules":[],"date_order":null,"decimal":null,"currencies":[],"date_format":null,"nulls":[],"values":[],"lookup":null,"constant":null}],"mode":"upsert","key":["code"],"blank":"keep","nulls":[],"tz":null,"new_table":null,"version":1}','[]',4.79764199990313500166e-02,NULL,0,NULL,NULL);
CREATE INDEX commits_of_run ON commits (run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('commits',1);
COMMIT;
PRAGMA user_version = 1;
