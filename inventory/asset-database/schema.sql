-- A normalised asset database, as a lab may already have. It loads into SQLite and PostgreSQL alike.
CREATE TABLE sockets (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE interfaces (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE models (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE cpu_models (
    model_id INTEGER PRIMARY KEY REFERENCES models,
    socket_id INTEGER NOT NULL REFERENCES sockets,
    microarchitecture TEXT
);
CREATE TABLE board_models (model_id INTEGER PRIMARY KEY REFERENCES models, chipset TEXT);
CREATE TABLE nic_models (model_id INTEGER PRIMARY KEY REFERENCES models, chipset TEXT);
CREATE TABLE disk_models (
    model_id INTEGER PRIMARY KEY REFERENCES models,
    interface_id INTEGER NOT NULL REFERENCES interfaces,
    bytes BIGINT
);

CREATE TABLE board_sockets (model_id INTEGER REFERENCES board_models, socket_id INTEGER REFERENCES sockets);
CREATE TABLE board_interfaces (model_id INTEGER REFERENCES board_models, interface_id INTEGER REFERENCES interfaces);

-- The physical parts.
CREATE TABLE assets (
    tag TEXT PRIMARY KEY,
    model_id INTEGER NOT NULL REFERENCES models,
    soldered_to TEXT REFERENCES assets,
    broken BOOLEAN NOT NULL
);

INSERT INTO sockets VALUES (1, 'AM4'), (2, 'LGA1150');
INSERT INTO interfaces VALUES (1, 'SATA'), (2, 'NVMe'), (3, 'SAS');
INSERT INTO models VALUES
    (1, 'AMD Ryzen 7 3700X'), (2, 'AMD Ryzen 5 5600X'), (3, 'Intel Xeon E3-1231 v3'),
    (4, 'MSI MAG B550 TOMAHAWK'), (5, 'Supermicro X10SL7-F'),
    (6, 'Realtek RTL8125B'), (7, 'Intel I210-AT'), (8, 'Intel X550-T2'),
    (9, 'Crucial MX500 500 GB'), (10, 'Samsung 980 PRO 1 TB'), (11, 'Seagate Cheetah 15K.7 600 GB');
INSERT INTO cpu_models VALUES (1, 1, 'Zen 2'), (2, 1, 'Zen 3'), (3, 2, 'Haswell');
INSERT INTO board_models VALUES (4, 'B550'), (5, 'C222');
INSERT INTO nic_models VALUES (6, 'RTL8125'), (7, 'I210'), (8, 'X550');
INSERT INTO disk_models VALUES (9, 1, 500107862016), (10, 2, 1000204886016), (11, 3, 600127266816);
INSERT INTO board_sockets VALUES (4, 1), (5, 2);
INSERT INTO board_interfaces VALUES (4, 1), (4, 2), (5, 1), (5, 3);
INSERT INTO assets VALUES
    ('A-101', 1, NULL, FALSE), ('A-102', 2, NULL, FALSE), ('A-103', 3, NULL, FALSE),
    ('A-201', 4, NULL, FALSE), ('A-202', 4, NULL, FALSE), ('A-203', 5, NULL, FALSE),
    ('A-301', 6, 'A-201', FALSE), ('A-302', 6, 'A-202', FALSE), ('A-303', 7, 'A-203', FALSE),
    ('A-304', 8, NULL, FALSE),
    ('A-401', 9, NULL, FALSE), ('A-402', 10, NULL, FALSE), ('A-403', 11, NULL, FALSE), ('A-404', 9, NULL, TRUE);
