  # What destroys a service, publishes, or ends other people's processes. In a pattern, plain words
  # are the leading operands, and options may stand anywhere. `a|b` is either word, `**` is any
  # number of operands, `$` is their end, and `…` is text that cannot be determined.
  services:
    # SQL databases.
    - programs: [
        psql, pgcli, usql, mysql, mariadb, mycli, mysqlsh, sqlite3, sqlite, litecli, duckdb, sqlcmd,
        sqlplus, cqlsh, clickhouse-client, clickhouse client, cockroach sql, snowsql, snow sql, trino,
        bq query, turso db shell, pscale shell, wrangler d1 execute, prisma db execute,
        heroku pg:psql, manage.py dbshell, django-admin dbshell, rails db|dbconsole,
        sqlite-utils query,
      ]
      language: sql
      reason: They run SQL.
    - programs: [sqlite3, duckdb]
      allows: ":memory:"
      reason: The database ends with the command.
    - language: sql
      stops: [drop database|schema|keyspace|tablespace|owned *, drop table *]
      reason: It drops a database or a table, with all its rows.
    - language: sql
      stops: [truncate *, alter table ** drop column|partition, alter table * drop * $]
      reason: It empties a table, or drops a part of one.
    - language: sql
      stops: [delete ** from, delete * $, update * ** set, with ** delete from, with ** update * ** set]
      unless: "** where"
      reason: With no `WHERE`, it deletes or overwrites every row.
    - language: sql
      stops: [delete|update ** where true|1 $, delete|update ** where 1 = 1 $]
      reason: Its condition holds for every row.
    - programs: [dropdb, pg_dropcluster, pg_resetwal]
      stops: "*"
      unless: -n|--dry-run
      reason: It drops a database, or discards what has not reached its files.
    - programs: [mysqladmin, mariadb-admin]
      stops: "** drop"
      reason: It drops a database.
    - programs: [pg_restore, mongorestore, mongoimport]
      stops: [--clean, -c -d|--dbname, --drop]
      unless: [--dryRun, -l|--list]
      reason: It drops what is there before it restores.

    # Other databases, queues and search engines.
    - programs: [redis-cli, valkey-cli, keydb-cli, iredis]
      language: redis
      reason: They run Redis commands.
    - language: redis
      stops: [flushall|flushdb, eval *flushall*|*flushdb*, shutdown nosave, cluster reset]
      reason: It removes every key.
    - language: redis
      stops: del|unlink …/*
      reason: It removes every key that a search finds.
    - programs: [
        mongosh, mongo, manage.py shell|shell_plus, rails runner|r|console|c, artisan tinker,
        flask shell,
      ]
      language: script
      reason: They run code with the database at hand.
    - language: script
      stops: ["*.dropdatabase(*", "*.drop()*", "*.drop_all(*", "*schema::drop*", "*::truncate()*"]
      reason: It drops a database, a collection or a table.
    - language: script
      stops: [
        "*.deletemany({}[),]*", "*.deletemany()*", "*.remove({}[),]*", "*.objects.all().delete()*",
        "*.delete_all*|*.destroy_all*",
      ]
      unless: "*.where(*"
      reason: With no filter, it deletes every record.
    - programs: [etcdctl, consul]
      stops: [del --prefix|--from-key, kv delete -recurse, snapshot restore]
      reason: It deletes or replaces a whole range of keys.
    - programs: [influx, kafka-topics*, kafka-delete-records*, rabbitmqctl, rpk, nats]
      stops: [
        "** delete", --delete, --offset-json-file, reset|force_reset,
        purge_queue|delete_queue|delete_vhost, stream|kv rm|del|purge,
      ]
      reason: It deletes a bucket, a topic or a queue, with what is in it.
    - programs: curl
      stops: ["** *:9200/* -X|--request DELETE", "** *:9200/*/_delete_by_query*"]
      unless: ["** */_doc/*"]
      reason: It deletes a search index, or many of its documents.

    # Frameworks' resets. A migration forward, and one step back, pass.
    - programs: prisma
      stops: [migrate reset, db push --force-reset|--accept-data-loss]
      reason: It resets the database, or lets a change of schema lose data.
    - programs: [rails, rake]
      stops: [
        "** db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset|db:seed:replant",
        "** db:setup*|db:schema:load*|db:structure:load*",
        "** db:migrate VERSION=0",
      ]
      unless: [RAILS_ENV=test, -n|--dry-run, -T|--tasks, -D|--describe]
      reason: It drops, empties or recreates every table.
    - programs: [manage.py, django-admin, django]
      stops: [flush|reset_db|reset_schema, migrate * zero]
      unless: --plan|--fake
      reason: It empties the database, or undoes all of an app's migrations.
    - programs: [artisan, sail]
      stops: "** migrate:fresh|migrate:refresh|migrate:reset|db:wipe"
      unless: --pretend
      reason: It drops every table.
    - programs: [console, symfony, doctrine]
      stops: [
        "** doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d --force|-f",
        "** doctrine:fixtures:load",
      ]
      unless: --append
      reason: It drops or purges the database.
    - programs: [alembic, flask]
      stops: [downgrade base, db downgrade base]
      unless: --sql
      reason: It undoes every migration.
    - programs: [sequelize, sequelize-cli, typeorm*, mikro-orm*, ace, knex, drizzle-kit]
      stops: [
        "** db:drop|db:wipe|db:truncate|db:migrate:undo:all|schema:drop|schema:fresh",
        "migration:fresh|migration:refresh|migration:reset", "migrate:rollback --all", push --force,
      ]
      unless: [NODE_ENV=test, --env test, --dump, --dry-run]
      reason: It drops every table, or lets a change of schema lose data.
    - programs: mix
      stops: ["** ecto.drop|ecto.reset", ecto.rollback --all]
      unless: MIX_ENV=test
      reason: It drops the database, or undoes every migration.
    - programs: [diesel, sqlx, cargo, dotnet, dotnet-ef, sea-orm-cli]
      stops: [
        database|db drop|reset, sqlx database|db drop|reset, ef database drop, ef database update 0,
        migration revert|redo --all|-a, migrate fresh|refresh|reset,
      ]
      unless: --dry-run
      reason: It drops the database, or undoes every migration.
    - programs: [flyway, liquibase, dbmate, atlas, migrate, goose]
      stops: [clean|dropall|drop-all|drop, schema clean, down -all, "** reset $"]
      unless: --dry-run
      reason: It drops every table.
    - programs: [mvn, mvnw, gradle, gradlew]
      stops: "** flyway:clean|*flywayclean|liquibase:dropall"
      unless: --dry-run
      reason: It drops every table.
    - programs: [wp, drush]
      stops: [db drop|reset|clean, site empty, "sql:drop|sql-drop|site:install|site-install|si"]
      reason: It empties the site's database.

    # Containers and volumes. Images and build caches can be made again.
    - programs: [docker, podman, nerdctl, docker-compose, podman-compose]
      stops: [
        volume rm|remove|prune, compose down|rm -v|--volumes, down|rm -v|--volumes,
        container rm -v|--volumes, system prune --volumes, system reset, machine rm|reset,
      ]
      unless: --dry-run
      reason: It deletes volumes, where containers keep their data.
    - programs: [docker, podman, nerdctl]
      stops: [system|container prune, "rm|kill|stop [*]", "container rm|kill|stop [*]", rm|kill|stop -a|--all]
      unless: --filter label=*
      reason: It reaches every container on the machine, whoever made it.
    - programs: docker
      stops: [stack rm|remove|down, service rm|remove, secret rm|remove, swarm leave]
      reason: It takes a deployed service down.
    - programs: [vagrant, virsh, multipass, lxc, incus, colima, limactl, vboxmanage]
      stops: [destroy|undefine|delete|purge|vol-delete, unregistervm --delete*]
      reason: It deletes a virtual machine or its disk.
    - programs: [zfs, zpool, btrfs]
      stops: [destroy|rollback, subvolume delete]
      unless: -n
      reason: It deletes a volume or its snapshots.

    # Kubernetes. A controller replaces a pod, and a job has done its work.
    - programs: &kubectl [kubectl, oc, microk8s.kubectl]
      stops: delete
      unless: [--dry-run, delete po|pod|pods|job|jobs, delete pod/*|pods/*|job/* $]
      reason: It deletes resources from a cluster, with what they hold.
    - programs: *kubectl
      stops: [delete --all|--all-namespaces|-A, drain, replace --force, apply --prune, scale --replicas 0]
      unless: --dry-run
      reason: It takes running workloads down.
    - programs: [helm, helmfile, argocd, flux, skaffold, velero, istioctl]
      stops: [uninstall|un|delete|del|destroy, app|appset|backup delete]
      unless: --dry-run
      reason: It removes a release, with the resources that it made.
    - programs: [kind, k3d, minikube, eksctl, kops, kubeadm]
      stops: [delete|reset, cluster delete]
      unless: --dry-run
      reason: It deletes a cluster, or a part of one.

    # Infrastructure as code.
    - programs: &terraform [terraform, tofu, terragrunt]
      stops: [destroy|destroy-all, apply -destroy, run|run-all destroy]
      reason: It destroys all that the configuration manages.
    - programs: *terraform
      stops: [apply|apply-all, run|run-all apply]
      unless: -refresh-only
      reason: Applying a plan can replace or destroy resources.
    - programs: *terraform
      stops: [state rm|push, workspace delete, force-unlock]
      unless: -dry-run
      reason: It changes the record of what exists, which others rely on.
    - programs: pulumi
      stops: [destroy|down|dn, up|update, stack rm|remove, state delete]
      unless: --preview-only
      reason: It can replace or destroy a stack's resources, or forget them.
    - programs: [cdk, aws-cdk, cdktf, sam, serverless, sls, sst, azd, amplify]
      stops: destroy|delete|remove|down
      reason: It removes a deployed stack.

    # The three big clouds.
    - programs: aws
      stops: [
        "* delete-*|batch-delete-*|terminate-*|deregister-*|purge-*|destroy-*",
        "* schedule-key-deletion|close-account|release-address", s3api put-bucket-lifecycle*,
      ]
      unless: [
        --dry-run, --generate-cli-skeleton, "* * help $", sqs delete-message*, "* delete-tags",
      ]
      reason: It deletes a resource in AWS.
    - programs: gcloud
      stops: ["** delete|destroy", "** sql backups restore"]
      unless: [config, help|topic, --dry-run]
      reason: It deletes or overwrites a resource in Google Cloud.
    - programs: [bq, cbt]
      stops: rm|truncate|deletetable|deleteinstance|deleteallrows
      reason: It deletes a dataset or a table.
    - programs: az
      stops: ["** delete|delete-batch|purge", deployment ** create --mode complete]
      unless: [--dryrun|--dry-run|--what-if, find|config]
      reason: It deletes resources in Azure.

    # Hosting platforms.
    - programs: heroku
      stops: "destroy|*:destroy|pg:reset|pg:backups:restore|pg:backups:delete|pg:copy|pg:push"
      reason: It destroys an app or an add-on, or replaces its database.
    - programs: [
        fly, flyctl, doctl, hcloud, linode-cli, wrangler, railway, turso, pscale, neonctl, supabase,
      ]
      stops: [destroy|delete, "* destroy|delete", "* * destroy|delete", db reset]
      unless: --dry-run
      reason: It deletes a hosted app, machine or database.
    - programs: [vercel, netlify, firebase]
      stops: [
        rm|remove, project|projects|domains|dns rm|remove, "*:delete|database:remove|hosting:disable",
      ]
      reason: It deletes a hosted site or its data.
    - programs: vault
      stops: [kv destroy, kv metadata delete, secrets|auth disable]
      reason: It destroys secrets, with their earlier versions.

    # Storage, and syncs that delete.
    - programs: aws
      stops: [s3 rm|rb, s3 sync --delete]
      unless: [--dryrun, "* * help $"]
      reason: It deletes objects from a bucket.
    - programs: [gsutil, gcloud]
      stops: [
        rm|rb, rsync -d, "** storage rm", "** storage rsync --delete-unmatched-destination-objects",
      ]
      unless: -n|--dry-run
      reason: It deletes objects from a bucket.
    - programs: [az, azcopy]
      stops: [storage remove, storage blob sync, rm|remove, sync --delete-destination]
      unless: [--dry-run, --delete-destination false]
      reason: It deletes blobs from a container.
    - programs: [s3cmd, s5cmd, mc, b2]
      stops: [rm|rb|del, sync --delete*, mirror --remove]
      unless: --dry-run|--dryRun|--fake
      reason: It deletes objects from a bucket.
    - programs: rclone
      stops: [sync|bisync|purge|delete|deletefile|cleanup|dedupe]
      unless: [-n|--dry-run, --backup-dir *]
      reason: It deletes files at the destination. `rclone copy` does not.
    - programs: rsync
      stops: "** *:* $ --del|--delete*"
      unless: -n|--dry-run|--list-only
      reason: It deletes files on the other host.
    - programs: [restic, borg, kopia]
      stops: [forget|prune|delete, snapshot delete]
      unless: -n|--dry-run
      reason: It deletes backups.

    # Forges.
    - programs: [gh, glab, tea]
      stops: [
        repo|repos|project|release|issue|gist|secret|variable|ssh-key|deploy-key delete|remove|rm,
        release delete-asset, repo archive|transfer, repo edit --visibility *, repo sync --force,
      ]
      reason: It deletes, hides or exposes something on the forge, for everyone.
    - programs: [gh, glab]
      stops: [api -X|--method DELETE, "api graphql -f|-F|--field|--raw-field query=*mutation*delete*"]
      reason: It deletes something through the forge's API.
    - programs: curl
      stops: [
        "** *api.github.com/*|*gitlab*/api/v4/* -X|--request DELETE",
        "** *.googleapis.com/*|*management.azure.com/*|*api.cloudflare.com/* -X|--request DELETE",
      ]
      reason: It deletes something through the API of a forge or a cloud.

    # Publishing.
    - programs: [
        npm, pnpm, yarn, bun, deno, jsr, lerna, changeset, cargo, poetry, uv, hatch, flit, pdm, rye,
        maturin, vsce, ovsx,
      ]
      stops: [publish, npm|workspaces|+* publish]
      unless: [--dry-run, publish -n, NPM_CONFIG_DRY_RUN=true]
      does: publish
      reason: A published version is public at once, and its number can never be used again.
    - programs: [twine, gem, nuget, dotnet, pod, mix, dart, flutter, cabal]
      stops: [upload|push, nuget|trunk push, hex.publish, pub publish]
      unless: [--dry-run, -r|--repository testpypi]
      does: publish
      reason: A published version is public at once, and its number can never be used again.
    - programs: [mvn, mvnw, gradle, gradlew]
      stops: "** deploy|release:perform|publish|*:publish|publishplugins|publishtosonatype"
      unless: [--dry-run, -DdryRun]
      does: publish
      reason: It uploads a release to a repository that others build from.
    - programs: [npm, pnpm, yarn, cargo, gem, dotnet, nuget, vsce]
      stops: [unpublish|deprecate|yank, owner rm|remove, owner -r|--remove, nuget delete]
      unless: --dry-run|--undo
      does: publish
      reason: It withdraws a package or an owner, which can break others' builds.

    # Schedulers.
    - programs: crontab
      stops: -r
      reason: It removes all of the user's scheduled jobs.
    - programs: crontab
      stops: "*"
      unless: -l|-e|-T|-n
      unless_after: -l
      reason: It replaces all of the user's scheduled jobs. To add one, start from `crontab -l`.
    - programs: atrm
      stops: "*"
      reason: It removes a job that has not run yet.
    - programs: [airflow, nomad, temporal]
      stops: [db reset|clean, dags|schedule delete, job stop, stop, workflow terminate|delete]
      unless: --dry-run
      reason: It removes scheduled jobs, or their history.
    - programs: scancel
      stops: -u|--user|--me|-A|--account|-p|--partition
      does: kill_others
      reason: It cancels every job of a user, an account or a partition.

    # Other people's processes. The analyser also looks at what a `kill` or a `pkill` would reach.
    - programs: [pkill, killall]
      stops: [
        "node|python|python[23]|java|ruby|php|bun|deno|dotnet", bash|zsh|sh|ssh|sshd|tmux|screen,
        code|cursor|claude|codex|chrome|firefox, docker|dockerd|postgres|mysqld|mongod|nginx,
      ]
      unless: [-0, -P|--parent *]
      does: kill_others
      reason: Many programs run under that name, and the agent's own client may be one.
    - programs: [systemctl, launchctl]
      stops: stop|kill|disable|mask|unload|bootout|poweroff|reboot|halt
      unless: --user|--dry-run
      does: kill_others
      reason: It stops a service of the whole machine.
    - programs: [service, rc-service]
      stops: "* stop"
      does: kill_others
      reason: It stops a service of the whole machine.
    - programs: [shutdown, reboot, poweroff, halt]
      stops: [$, "now|+*|[0-9]*"]
      unless: -c|-k|--show
      does: kill_others
      reason: It stops the machine.
    - programs: [tmux, pm2, supervisorctl]
      stops: [kill-server, kill|shutdown $, delete|del|stop all]
      unless: -L|-S *
      does: kill_others
      reason: It ends every session or process that the manager holds.
