# Database clients and migration tools. tables.yml rates the SQL that they are given.

psql pgcli:
  - style: sql
  - version: -V
  - takes: -h -p -U -d -v -F -P --host --port --username --dbname
  - 3 runs SQL from a file: -f|--file=*
    eg: -f schema.sql
  - 1 runs SQL: -c|--command=<sql>, -l|--list
    eg: -c 'SELECT 1'
  - 3 runs SQL from its input: any
    eg: app

mysql mariadb mycli:
  - style: sql
  - version: -V
  - takes: -h -P -u -D -S
  - 1 runs SQL: -e|--execute=<sql>
    eg: -e 'SELECT 1'
  - 3 runs SQL from its input: any
    eg: app

sqlite3 sqlite duckdb litecli:
  - style: sql words
  - takes: -separator -init -nullvalue
  - 1 runs SQL: _ <sql>, -c|-cmd=<sql>
    eg: app.db 'SELECT 1' ; app.db -cmd .tables
  - 3 runs SQL from its input: any
    eg: app.db

sqlcmd clickhouse-client clickhouse cqlsh snowsql snow cockroach usql trino:
  - style: sql
  - 1 runs SQL: -Q|-q|--query|-e|--execute=<sql>
    eg: -q 'SELECT 1'
  - 3 runs SQL from its input: any
    eg: app

mongosh mongo:
  - 4 drops a database or collection: --eval=re:\.drop(Database|Indexes)?\(|(deleteMany|remove)\(\s*(\{\s*\})?\s*\)|require\(|createUser
    eg: --eval 'db.dropDatabase()'
  - named 1 reads a database: --eval=re:^db(\.\w+)?\.(find|findOne|count|countDocuments|stats|getCollectionNames|version)\([^();]*\)$
    eg: --eval 'db.users.find()'
  - 3 runs database commands: any
    eg: app

redis-cli valkey-cli keydb-cli:
  - style: anycase
  - takes: -h -p -a -n -u --user --pass
  - 4 empties, stops or reprograms the store: FLUSHALL|FLUSHDB|SHUTDOWN|EVAL|REPLICAOF|SLAVEOF|DEBUG|MODULE, CONFIG SET
    eg: FLUSHALL
  - 1 reads the store: PING|INFO|GET|MGET|KEYS|SCAN|TYPE|TTL|EXISTS|DBSIZE|HGET|HGETALL|HKEYS|LRANGE|LLEN|SMEMBERS|SCARD|ZRANGE|ZCARD|XRANGE|XLEN|MONITOR, CONFIG GET, --scan
  - 3 changes the store: any
    eg: SET key value

dropdb dropuser pg_resetwal pg_dropcluster:
  - 4 drops a database or role: any
    eg: app

pg_restore mongorestore mongoimport:
  - 4 drops what it restores: --clean|-c|--drop
    eg: --clean app.dump
    bundled: v O x C e
  - 3 loads a database: any
    eg: app.dump

createdb createuser initdb pg_ctl postgres pg_dump pg_dumpall mysqldump mongodump mongoexport vacuumdb redis-server mongod mysqld:
  - 3 sets up, serves or dumps a database: any
    eg: app

pg_isready pg_config:
  - 1 checks a database server: any
    eg: -h localhost

mysqladmin:
  - 4 drops a database or stops the server: ~drop|shutdown|password
    eg: drop app
  - 1 checks a database server: ~ping|status|version|processlist

prisma:
  - takes: --schema
  - 4 resets the database or drops its data: migrate reset, db push --force-reset|--accept-data-loss
    eg: migrate reset --force ; db push --force-reset
  - 1 reads the schema: migrate status|diff, version
  - 2 generates or checks the project's client: generate|validate|format|studio
    eg: generate
  - 3 changes the database or schema: migrate dev|deploy|resolve, db push|pull|seed|execute, init
    eg: migrate dev

drizzle-kit:
  - 4 drops migrations or data: drop, push --force
    eg: push --force
  - 2 generates or checks migrations: generate|check|studio|export
  - 3 changes the database or schema: push|migrate|pull|introspect|up

alembic flyway liquibase goose migrate dbmate atlas knex sequelize sequelize-cli typeorm diesel sqlx:
  - 4 drops or empties the database: downgrade base
    for: alembic
    eg: downgrade base
  - 4 drops or empties the database: ~drop
    for: migrate dbmate
    eg: drop
  - 4 drops or empties the database: ~clean
    for: flyway
  - 4 drops or empties the database: ~reset
    for: goose
  - 4 drops or empties the database: database|schema drop|reset|clean
    for: diesel sqlx atlas
  - 4 drops or empties the database: ~drop-all|dropAll
    for: liquibase
  - 4 drops or empties the database: db:drop|db:migrate:undo:all
    for: sequelize sequelize-cli
  - 4 drops or empties the database: schema:drop
    for: typeorm
  - 4 drops or empties the database: migrate:rollback --all
    for: knex
  - 1 shows the state of migrations: ~status|current|history|heads|info|validate|version|check|show|migrate:status|migration:show
  - 3 changes the database or adds a migration: ~up|down|upgrade|downgrade|revision|migrate|update|rollback|create|new|apply|run|add|diff|stamp|prepare|migrate:latest|migrate:make|migrate:rollback|seed:run|db:migrate|migration:run|migration:generate

dbt:
  - 2 builds or checks the project: compile|test|parse|debug|docs|ls|list|show
    eg: compile
  - 3 changes the warehouse: run|build|seed|snapshot|deps

turso pscale neonctl:
  - 4 deletes a database or branch: ... destroy|delete
    eg: db destroy prod
  - 4 opens a SQL shell or prints credentials: ... shell|token|tokens|connection-string
    eg: db shell prod
  - 1 reads databases: ... list|show
    eg: db list

kafka-topics kafka-topics.sh rabbitmqctl:
  - 4 deletes topics or queues: --delete, reset|delete_queue|purge_queue
    eg: --delete --topic jobs
  - 1 lists topics or queues: --list|--describe, status|list_queues
