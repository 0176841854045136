"""Containers, clusters and cloud providers."""

from policies.engine.reading.catalogue.program import Program

_CONTAINER_VALUES = (
    "-e --env -p --publish -w --workdir -u --user --name --network --net --entrypoint --platform -l --label -m "
    "--memory --cpus --gpus --restart -h --hostname --add-host --cap-add --cap-drop --device --dns --expose --link "
    "--log-driver --log-opt --pull --security-opt --shm-size --tmpfs --ulimit --volumes-from --pid --ipc --userns "
    "--health-cmd --health-interval --health-retries --health-timeout --group-add --runtime --stop-signal --index"
)
_MOUNTS = {"-v --volume --mount": "mount", "--env-file": "read"}
_IN_CONTAINER = Program("text command", _CONTAINER_VALUES, _MOUNTS, remote=True, depth=0)
_COMPOSE = Program(
    leading={"-f --file --env-file": "read", "-p --project-name --profile --project-directory": "text"},
    subcommands={"exec run": _IN_CONTAINER},
    depth=1,
)
_CONTAINERS = {
    "run create": Program("image command", _CONTAINER_VALUES, _MOUNTS, remote=True),
    "exec": _IN_CONTAINER,
    "pull push": Program("image", "--platform", reaches=True),
    "login": Program("host", "-u --username -p --password", reaches=True),
    "build": Program(
        "upload",
        "-t --tag --build-arg --target --platform --label --secret --progress --network --cache-from --cache-to -o",
        {"-f --file": "read"},
    ),
}
_BUCKET_COPY = Program(
    "upload* download", "--exclude --include --acl --storage-class --content-type", reaches=True, depth=0
)

PROGRAMS = {
    "docker podman nerdctl": Program(
        leading={"-H --host": "host", "-c --context --config -l --log-level": "text"},
        subcommands=_CONTAINERS
        | {
            "compose": _COMPOSE,
            "container image buildx": Program(subcommands=_CONTAINERS, depth=1),
            "system volume network builder context manifest": Program(depth=1),
        },
        depth=1,
        environment={"DOCKER_HOST": "host"},
    ),
    "docker-compose": _COMPOSE,
    "kubectl oc": Program(
        "",
        "-n --namespace --context --cluster --user --as --token -o --output -l --selector -c --container --image",
        {"-s --server": "url", "--kubeconfig": "read"},
        subcommands={
            "exec run debug": Program(after_dashes="command", remote=True, reaches=True, powerful=True),
            "apply create delete replace diff": Program("", "", {"-f --filename -k": "upload"}, reaches=True),
            "config": Program(depth=1),
            "rollout": Program(depth=1, reaches=True),
        },
        depth=1,
        reaches=True,
    ),
    "helm": Program(
        "link*",
        "-n --namespace --kube-context --set --set-string --version",
        {"-f --values": "upload", "--repo": "url", "--kubeconfig": "read"},
        depth=1,
        reaches=True,
    ),
    "terraform tofu pulumi": Program("", "", {"-chdir": "cd", "-var-file": "read"}, depth=1, clusters=False),
    "aws": Program(
        "",
        "--profile --region --output --query --color --cli-read-timeout --cli-connect-timeout",
        {"--endpoint-url": "url"},
        subcommands={"s3": Program(subcommands={"cp mv sync": _BUCKET_COPY}, reaches=True)},
        depth=2,
        environment={"AWS_ENDPOINT_URL": "url"},
        reaches=True,
    ),
    "gcloud": Program(
        "",
        "--project --account --configuration --format --zone --region --filter --impersonate-service-account",
        {"--key-file": "read"},
        subcommands={
            "auth config projects secrets app functions builds services": Program(depth=1, reaches=True),
            "storage": Program(subcommands={"cp mv rsync": _BUCKET_COPY, "ls rm cat": Program(depth=0)}, reaches=True),
            "compute run": Program(subcommands={"ssh scp deploy": Program(depth=0, reaches=True)}, reaches=True),
        },
        depth=3,
        reaches=True,
    ),
    "gsutil": Program(subcommands={"cp mv rsync": _BUCKET_COPY}, depth=1, reaches=True),
    "az": Program(
        "",
        "-n --name -g --resource-group --subscription -o --output --query -l --location -u -p",
        subcommands={"rest": Program("", "--method -m --body", {"--url --uri -u": "url"}, depth=0, powerful=True)},
        depth=3,
        reaches=True,
    ),
    "vercel netlify fly flyctl heroku wrangler firebase vault": Program(depth=1, reaches=True),
}
