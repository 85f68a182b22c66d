# Clouds, hosting and infrastructure as code.

terraform tofu terragrunt:
  - style: words
  - version: -v -version -help
  - global: -chdir=.
  - takes: -var -var-file -target
  - 4 destroys infrastructure: destroy, apply -destroy, run-all|run destroy
    eg: destroy -auto-approve
  - 4 changes, replaces or destroys infrastructure: apply, run-all|run apply
    eg: apply -auto-approve
  - 4 drops or overwrites state: state rm|push, workspace delete, force-unlock
    eg: state rm aws_instance.app
  - escape 4 prints the secrets in the state: state pull
    eg: state pull
  - 1 reads the configuration or state: plan|show|output|graph|providers|version, state list|show, workspace list|show, run-all plan
    eg: plan
  - 2 checks or formats the project: validate|fmt|test|hclfmt
  - 3 changes the working folder or state: init|get|import|refresh|taint|untaint|login, state mv, workspace new|select

pulumi:
  - global: --cwd .
  - takes: -s --stack -C --cwd
  - 4 destroys or replaces infrastructure: destroy|down|up|update, stack rm, state delete
    eg: destroy --yes
  - escape 4 prints the stack's secrets: --show-secrets
    eg: stack output --show-secrets
  - 1 reads the stack: preview|whoami|about|logs|version, stack ls|output|history, config get, stack|config $
  - 3 changes the stack's settings: refresh|import|login|new|install, stack select|init, config set|rm

cdk aws-cdk cdktf sam serverless sls sst amplify azd kamal:
  - 4 destroys infrastructure: destroy
    for: cdk aws-cdk cdktf
    eg: destroy --force
  - 4 destroys infrastructure: remove
    for: serverless sls sst kamal
  - 4 destroys infrastructure: delete
    for: sam amplify
  - 4 destroys or replaces infrastructure: down|up
    for: azd
  - 4 deploys to the cloud: deploy|publish|push|sync
  - 1 reads the stack: diff|ls|list|info|logs|status|doctor|print
  - 2 builds or checks the project: synth|build|validate|package|local|offline
  - 3 sets up the project or account: init|bootstrap|dev|invoke

ansible:
  - 1 lists hosts: --list-hosts, -m=ping|setup
  - 4 runs any command on many machines: any
    eg: all -m shell -a 'rm -rf app'

ansible-playbook ansible-galaxy packer molecule:
  - 2 checks the project: --syntax-check|--check|--list-tasks|--list-hosts, validate|fmt|lint|list
  - 3 changes machines or images: any
    eg: site.yml

aws awslocal:
  - global: --region us-east-1 ; --profile default
  - takes: --region --profile --output --query --endpoint-url --name --bucket --exclude --include
  - 1 shows what it would do: s3 --dryrun, ec2 --dry-run
  - 4 deletes stored data: s3 rm|rb, s3 sync --delete
    eg: s3 rm s3://bucket --recursive --exclude keep ; s3 rb s3://bucket --force ; s3 sync . s3://bucket --delete
  - 4 prints credentials or secrets: secretsmanager get-secret-value|batch-get-secret-value, ssm --with-decryption, sts get-session-token|assume-role|get-federation-token, ecr get-login-password|get-authorization-token, eks get-token, codeartifact get-authorization-token, kms decrypt, configure export-credentials, configure get aws_secret_access_key|aws_session_token
    eg: secretsmanager get-secret-value --secret-id prod ; ssm get-parameter --name key --with-decryption
  - 4 deletes cloud resources: ec2|emr|elasticbeanstalk|autoscaling terminate-*, sqs purge-queue, ecr batch-delete-image, kms schedule-key-deletion, _ delete-*
    eg: ec2 terminate-instances --instance-ids i-1 ; rds delete-db-instance --db-instance-identifier prod ; cloudformation delete-stack --stack-name prod ; s3api delete-bucket --bucket prod ; dynamodb delete-table --table-name prod ; lambda delete-function --function-name app ; logs delete-log-group --log-group-name app ; iam delete-user --user-name dev ; ecs delete-service --service app ; ecr delete-repository --repository-name app ; eks delete-cluster --name prod ; sqs delete-queue --queue-url jobs ; sns delete-topic --topic-arn alerts ; route53 delete-hosted-zone --id Z1 ; cloudfront delete-distribution --id E1 ; cloudwatch delete-alarms --alarm-names cpu ; ssm delete-parameter --name key ; apigateway delete-rest-api --rest-api-id a1 ; cognito-idp delete-user-pool --user-pool-id p1
  - named 4 deletes cloud resources: _ terminate-*|purge-*|deregister-*|batch-delete-*
    eg: ec2 deregister-image --image-id ami-1
  - 4 grants access: iam create-access-key|create-login-profile|add-user-to-group|attach-user-policy|attach-role-policy|put-user-policy|put-role-policy|update-assume-role-policy, s3api put-bucket-policy|put-bucket-acl
  - 4 runs any command on a cloud machine: ssm send-command|start-session, ecs execute-command
  - named 4 uploads a secret file: s3 cp|mv|sync ~<secret>
    eg: s3 cp .env s3://bucket
  - 1 reads from AWS: s3 ls, logs tail|start-query, dynamodb scan|query, configure list|get|list-profiles, _ describe-*|list-*|get-*|head-*|filter-*|lookup-*|search-*|validate-*|batch-get-*|simulate-*|wait|help
    eg: sts get-caller-identity ; ec2 describe-instances
  - 3 changes something in AWS: configure, sso login|logout, s3 cp|mv|sync|mb|presign, _ create-*|update-*|put-*|start-*|stop-*|reboot-*|run-*|modify-*|attach-*|detach-*|add-*|remove-*|set-*|tag-*|untag-*|register-*|send-*|enable-*|disable-*|authorize-*|revoke-*|change-*|restore-*|copy-*|invoke*|publish|deploy|package
    eg: lambda invoke --function-name app out.json ; s3 cp app.zip s3://bucket

aws-vault:
  - takes: -d --duration --region --prompt --backend
  - 4 prints credentials: export|login, exec --json|-j
    eg: export prod
  - 2 runs a command with a profile's credentials: exec * <command>
    eg: exec prod -- make test
  - 1 lists profiles: list|ls
  - 3 changes stored credentials: add|remove|rotate|clear

gcloud az doctl oci ibmcloud hcloud linode-cli scw:
  - global: --verbosity error
  - takes: --project --region --zone --format --filter --account --verbosity -g --resource-group -n --name --subscription -o --output --query
  - 4 deletes cloud resources: ... delete|rm
    for: gcloud
    eg: projects delete prod ; compute instances delete app ; sql instances delete prod ; container clusters delete prod ; run services delete app ; run jobs delete app ; functions delete app ; storage rm -r gs://bucket ; iam service-accounts delete app ; artifacts repositories delete app ; pubsub topics delete jobs ; logging logs delete app ; secrets delete app
  - 4 deletes cloud resources: ... delete|purge|delete-batch
    for: az
    eg: group delete --name prod ; storage account delete --name prod ; vm delete --name app ; aks delete --name prod ; webapp delete --name app ; functionapp delete --name app ; containerapp delete --name app ; acr delete --name prod ; sql db delete --name prod ; keyvault delete --name prod ; resource delete --name app ; repos delete --id 1
  - 4 deletes cloud resources: ... delete|rm|destroy|terminate
    for: doctl oci ibmcloud hcloud linode-cli scw
    eg: compute instance delete app ; server delete app
  - 4 prints credentials or secrets: ... print-access-token|print-identity-token, secrets versions access, ... keys create
    for: gcloud
    eg: auth print-access-token ; auth application-default print-access-token ; iam service-accounts keys create key.json
  - 4 prints credentials or secrets: ... get-access-token|show-connection-string|create-for-rbac, keyvault secret show|download, storage account keys list, acr credential show
    for: az
    eg: account get-access-token ; ad sp create-for-rbac
  - 4 grants access: ... add-iam-policy-binding|set-iam-policy
    for: gcloud
    eg: projects add-iam-policy-binding prod --role roles/owner
  - 4 grants access or runs any command on a cloud machine: role assignment create, vm run-command
    for: az
  - 4 runs any command on a cloud machine: compute ssh
    for: gcloud doctl
    eg: compute ssh app
  - 3 deploys or changes something: ... create|update|deploy|set|unset|start|stop|restart|enable|disable|submit|cp|rsync|upload|add|login|logout|install|get-credentials|configure-docker|resize|scale|execute|activate|init|up
    eg: config set project dev
  - 1 reads from the cloud: ... list|describe|show|get|get-value|get-iam-policy|read|tail|ls|cat|info|version|query|what-if|validate
    eg: projects list

gsutil s3cmd mc azcopy:
  - 4 deletes stored data: rm|rb|del|remove, rsync -d
    eg: rm -r gs://bucket
    bundled: r c u
  - 1 reads stored data: ls|cat|du|stat|list
  - 3 copies stored data: cp|mv|mb|rsync|put|get|copy|sync

bq:
  - 4 deletes a table or dataset: rm
    eg: rm -r -f prod
  - 1 runs SQL: query <sql>
    eg: query 'SELECT 1'
  - 1 reads datasets: ls|show|head
  - 3 changes datasets: mk|load|cp|update|extract

vercel vc:
  - global: --scope team
  - takes: --scope -S --token -t --cwd
  - 1 reads deployments: ls|list|logs|inspect|whoami|help, env|domains|project|projects|teams|alias|dns ls|list|inspect
    eg: ls
  - 2 builds or serves the project: build|dev
  - 4 deploys to production: $ --prod, deploy --prod, promote|rollback
    eg: --prod ; deploy --prod
  - named 4 deploys to production: re:[./]|^dist$ --prod, --target=production
    eg: ./site --prod
  - 4 deletes a deployment or project: rm|remove, project|projects|domains|dns rm|remove
  - 4 downloads the project's secrets: env pull
  - 3 deploys a preview or changes settings: deploy|redeploy|link|login|pull|env|alias|domains|switch|git, $

netlify ntl netlify-cli:
  - 4 deploys to production or deletes a site: deploy --prod|-p, sites:delete
    eg: deploy --prod
  - 4 prints the site's secrets: env:get|env:list
  - 1 reads sites: status|sites:list|logs|functions:list
  - 2 builds or serves the project: build|dev|serve
  - 3 deploys a preview or changes settings: deploy|link|login|init|env:set|env:unset

wrangler:
  - takes: -e --env -c --config
  - 2 builds or serves the project: dev|types|check|build, deploy --dry-run, pages dev
  - 4 deploys to production: deploy|publish|rollback, pages|versions deploy
    eg: deploy
  - 4 deletes cloud resources: ... delete
    eg: delete ; d1 delete prod ; r2 bucket delete prod ; kv namespace delete
  - 1 runs SQL: d1 execute --command=<sql>
    eg: d1 execute prod --command 'SELECT 1'
  - 1 reads from Cloudflare: whoami|tail, ... list|info|get
    eg: d1 list
  - 3 changes something at Cloudflare: login|init|secret|d1|kv|r2|queues|pages|versions

fly flyctl:
  - global: --app app
  - takes: -a --app
  - 4 destroys an app or its data: apps|volumes|volume|machine|machines destroy|delete, destroy
    eg: apps destroy app
  - 4 deploys to production: deploy|launch
  - 4 prints an access token: auth token, tokens create
  - 4 runs any command in production: ssh|console, postgres connect
  - 1 reads apps: status|logs|releases|version, apps|secrets|volumes|machine|machines list, auth whoami
  - 3 changes an app: scale, apps|machine restart, secrets set|unset, auth login

heroku:
  - takes: -a --app
  - 4 destroys an app or its data: apps:destroy|addons:destroy|pg:reset|destroy
    eg: apps:destroy --app app
  - 4 prints credentials or secrets: auth:token|config|config:get|pg:credentials:url
  - 4 runs any command in production: run|pg:psql
  - 1 reads apps: logs|releases|ps|apps|apps:info|pg:info|status|whoami
  - 3 changes an app: restart|login|config:set|config:unset|ps:scale|ps:restart|create

railway:
  - 4 deploys to production or takes it down: up|down|delete
    eg: up
  - 4 prints the service's secrets: variables not:--set
  - 4 runs any command in production: ssh|connect
  - 3 runs a command with the service's secrets: run <command>
    eg: run make test
  - 1 reads services: status|logs|list|whoami
  - 3 changes a service: link|login|init|variables|redeploy|service|environment

firebase firebase-tools convex:
  - 4 deploys to production: deploy
    eg: deploy
  - 4 deletes data or functions: firestore:delete|database:remove|functions:delete|hosting:disable
    for: firebase firebase-tools
  - 4 prints secrets: functions:secrets:access|auth:export|login:ci
    for: firebase firebase-tools
  - 4 prints secrets: env get|list
    for: convex
  - 2 runs a command against emulators: emulators:exec <line>
    for: firebase firebase-tools
    eg: emulators:exec 'npm test'
  - 1 reads the project: projects:list|apps:list|functions:log|functions:list|logs|data
  - 2 serves the project: emulators:start|serve|codegen
  - 3 changes the project's set-up: init|use|login|dev|run|env|hosting:channel:deploy

supabase:
  - 4 resets the database or deletes a project: db reset, projects|branches|functions delete
    eg: db reset
  - escape 4 deletes the local database: stop --no-backup
  - 4 prints the project's keys: projects api-keys
  - 1 reads the project: status|inspect, projects|migration|functions|secrets|branches list, db diff
  - 2 checks or serves the project: gen|test, db lint, functions serve
  - 3 changes the project or its database: start|stop|init|link|login|migration|secrets, db push|pull|dump, functions deploy|new

vault bao consul nomad etcdctl:
  - 4 prints or creates secrets: read|login, kv get, token create|lookup, print token
    for: vault bao
    eg: kv get secret/app
  - 4 deletes secrets or seals the store: kv delete|destroy, secrets|auth disable, delete|operator
    for: vault bao consul
  - 4 stops a service: job stop
    for: nomad
  - 4 deletes keys: del
    for: etcdctl
  - 1 shows the state of the server: status|list|members|version, kv|secrets|policy|auth list, job status|plan
  - 3 changes the server's data: write|put, kv put|patch, job run

stripe sentry-cli twilio:
  - 1 reads from the service: logs|listen|info|status, _ list|retrieve
    eg: customers list
  - 3 changes something in the service: trigger|login, _ create|update|delete|new|upload
    eg: customers create
