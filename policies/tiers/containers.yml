# Containers and Kubernetes.

docker podman nerdctl finch:
  - version: -v
  - global: --log-level error ; compose -f compose.yml
  - takes: ^-H ^--host ^--context ^-c ^--log-level ^--config, --name --format --filter --platform, run|create|exec|container -e --env --env-file -p --publish -w --workdir -u --user --network --net --entrypoint -l --label -m --memory --cpus --gpus --restart -h --hostname --add-host --device --shm-size --pull --tmpfs, compose --file -p --project-name --profile --env-file --project-directory -e --env -w --workdir -u --user --entrypoint, compose -f
  - 4 gives a container control of the host: run|create --privileged, run|create --pid|--userns=host, run|create --cap-add=ALL|SYS_ADMIN, run|create -v|--volume|--mount=re:(^|source=|src=)(/|/etc|/root|/home|~|\$\{?HOME\}?|.*docker\.sock|.*/\.(ssh|aws|kube))/?[:,]
    eg: run --privileged alpine ; run -v /:/host alpine
  - named 4 gives a container control of the host: exec|container|compose --privileged, container --pid|--userns=host, container --cap-add=ALL|SYS_ADMIN, container -v|--volume|--mount=re:(^|source=|src=)(/|/etc|/root|/home|~|\$\{?HOME\}?|.*docker\.sock|.*/\.(ssh|aws|kube))/?[:,], compose run -v|--volume|--mount=re:(^|source=|src=)(/|/etc|/root|/home|~|\$\{?HOME\}?|.*docker\.sock|.*/\.(ssh|aws|kube))/?[:,]
    eg: container run --privileged alpine ; container run -v /:/host alpine
  - 4 deletes volumes or all unused data: system|volume prune, system reset, volume rm|remove, compose down --volumes|-v
    eg: system prune -af --volumes ; volume rm data ; compose down -v
  - 4 publishes an image: push, image|compose|manifest push
    eg: push owner/app ; image push owner/app
  - escape 4 publishes the image it builds: build --push, buildx build|bake --push
    eg: build --push -t owner/app . ; buildx build --push -t owner/app .
  - 4 removes a deployed service: stack|service rm|remove|down, swarm leave
    eg: stack rm app
  - 3 runs a command in a container: exec|run * <command>, container|compose exec|run * <command>
    eg: exec app ls ; run --rm alpine ls ; compose exec app ls ; container exec app ls
  - 1 reads containers and images: ps|images|logs|inspect|info|version|stats|top|port|history|diff|events|search|scout, container|image|volume|network|context|buildx|manifest|service|stack|node ls|list|ps|inspect|logs|history|show, system df|info, compose ps|ls|logs|config|images|top|port|version
    eg: ps ; logs app ; compose ps
  - 2 builds the project's images: build, compose|buildx|image build|bake
    eg: build -t app .
  - 3 starts, stops or removes containers and images: compose up|down|start|stop|restart|pull|run|exec|rm|kill|create|cp|watch, container|image|network|builder|buildx prune|rm|create|connect|disconnect|start|stop|pull|tag|use, volume|context create|use, run|exec|create|start|stop|restart|kill|pause|unpause|rm|rmi|pull|tag|cp|commit|save|load|export|import|login|logout|rename|update|wait|machine
    eg: compose up -d ; compose down ; stop app ; run alpine
  - usual: build -t app . ; logs app ; inspect app ; start app ; stop app ; restart app ; rm app ; pull alpine

docker-compose podman-compose:
  - version: -v
  - global: -f compose.yml
  - takes: ^-f --file -p --project-name --profile --env-file --project-directory -e --env -w --workdir -u --user --entrypoint
  - 4 deletes volumes: down --volumes|-v
    eg: down -v
  - 4 publishes an image: push
  - 3 runs a command in a container: exec|run * <command>
    eg: exec app ls
  - 1 reads containers: ps|ls|logs|config|images|top|port|version
  - 2 builds the project's images: build
  - 3 starts, stops or removes containers: up|down|start|stop|restart|pull|run|exec|rm|kill|create|cp|watch
    eg: up -d ; down

buildah skopeo crane oras ko cosign:
  - 4 publishes an image: push
    for: buildah crane oras
    eg: push owner/app
  - 4 publishes or deletes an image: copy|cp|delete|sync
    for: skopeo crane oras cosign
  - 4 publishes an image: publish|apply
    for: ko
  - 1 reads images: inspect|images|ls|list-tags|digest|manifest|verify|version
  - 2 builds the project's images: build|bud

kubectl oc k microk8s.kubectl:
  - global: -n default ; --context dev
  - takes: -n --namespace --context --kubeconfig --cluster --user -s --server -l --selector -c --container --filename --image --as -o --output, apply|create|delete|replace|diff -f -k
  - 1 shows what it would do: apply|create|delete|run|replace --dry-run
    eg: apply -f app.yml --dry-run=client
  - 4 deletes cluster resources: delete|drain
    eg: delete namespace prod ; drain node-1
  - escape 4 prints the cluster's secrets: get secret|secrets|secret/*|secrets/* -o|--output=yaml|json|jsonpath*|go-template*, config view --raw|--flatten
    eg: get secret app -o yaml ; config view --raw
  - escape 4 grants or takes cluster privileges: create token|clusterrolebinding, debug ~node/*
    eg: create token admin ; debug node/node-1
  - escape 4 deletes and recreates resources: replace --force, apply --prune
    eg: apply --prune -f app.yml --all
  - 3 runs a command in a container: exec|run|debug * <command>
    eg: exec app -- ls
  - 1 reads the cluster: get|describe|logs|top|explain|version|cluster-info|api-resources|api-versions|events|diff|wait|kustomize, config view|current-context|get-contexts|get-clusters, rollout status|history, auth can-i|whoami
    eg: get pods
  - 3 changes the cluster: rollout restart|undo|pause|resume, config use-context|set-context|set, apply|create|patch|edit|replace|scale|autoscale|set|label|annotate|expose|run|exec|cp|port-forward|proxy|cordon|uncordon|taint
    eg: apply -f app.yml
  - usual: get pods ; get secret app -o yaml ; get secrets -o yaml ; describe pod app ; logs app ; apply -f app.yml ; rollout restart deployment/app

helm helmfile:
  - global: -n default
  - takes: -n --namespace --kube-context -f --values --set --version -e
  - 1 shows what it would do: install|upgrade|uninstall --dry-run
  - 4 removes a release: uninstall|delete|del|un|destroy
    eg: uninstall app
  - 4 publishes a chart: push
  - 1 reads charts and releases: list|ls|status|get|history|show|search|version|env|diff|template, repo|dependency|plugin list
  - 2 checks or packs the project's charts: lint|package|test|unittest
  - 3 changes releases or repositories: install|upgrade|rollback|apply|sync|repo|dependency|dep|pull|create|plugin|registry

kustomize:
  - 1 renders manifests: build|version
    eg: build .
  - 3 edits manifests: edit|create
  - usual: edit set namespace dev

kind k3d minikube colima limactl multipass vagrant:
  - 4 deletes a cluster: delete
    for: kind
    eg: delete cluster
  - 4 deletes a cluster: cluster delete
    for: k3d
  - 4 deletes a machine: delete
    for: minikube colima limactl multipass
  - 4 deletes a machine: destroy
    for: vagrant
  - 4 opens a shell on a machine: ssh
    for: minikube colima vagrant
  - 4 opens a shell on a machine: shell|exec
    for: limactl multipass
  - 1 shows clusters or machines: get|list|ls|status|ip|version|logs|global-status|validate, cluster list
  - 3 starts or changes a cluster or machine: create|start|stop|up|halt|reload|provision|load|image|addons|cluster|export|service|launch

stern k9s kubectx kubens dive lazydocker:
  - 1 reads containers or clusters: any
    eg: app

argocd flux istioctl skaffold tilt eksctl velero kops:
  - 4 deletes cluster resources: delete
    for: flux skaffold eksctl velero kops
    eg: delete
  - 4 deletes cluster resources: uninstall
    for: flux istioctl velero
  - 4 deletes cluster resources: app|cluster|proj|backup delete
    for: argocd velero
    eg: app delete prod
  - 1 reads the cluster: get|version|check|logs|analyze|diff|render|proxy-status, app|cluster|proj|repo|backup get|list|diff|history|logs
  - 3 changes the cluster: create|install|reconcile|suspend|resume|up|down|dev|run|deploy|build|login, app sync|create|set|rollback

act devcontainer dagger:
  - 1 lists jobs: -l|--list
  - 2 runs a command in the project's container: exec <command>
    for: devcontainer
    eg: exec make test
  - 2 runs the project's jobs in containers: any
    eg: push
