"""Git and the clients of its hosting services."""

from policies.engine.reading.catalogue.program import Program

_GIT = {
    "clone": Program(
        "repository write",
        "-b --branch --depth -o --origin -c --config --filter -j --jobs --reference --shallow-since --template",
        reaches=True,
    ),
    "fetch pull ls-remote": Program("repository", "--depth --deepen -j --jobs -s -X --shallow-since", reaches=True),
    "push": Program("repository", "-o --push-option", {"--repo": "repository"}, reaches=True),
    "remote": Program(
        subcommands={"add set-url": Program("text repository", "-t -m"), "update prune": Program(reaches=True)}
    ),
    "submodule": Program(
        subcommands={
            "add": Program("repository write", "-b --branch --name --depth", reaches=True),
            "update": Program(reaches=True),
            "foreach": Program("line", remote=True),
        }
    ),
    "bisect": Program(subcommands={"run": Program("command")}),
    "rebase": Program(options={"-x --exec": "script"}),
    "worktree": Program(subcommands={"add": Program("write", "-b -B --reason"), "remove": Program("delete")}),
    "add": Program("read*"),
    "rm": Program("delete*", switches={"--cached": ""}),
    "mv": Program("move* write"),
    "restore": Program("write*", "-s --source", switches={"-S --staged": ""}),
    "clean": Program("delete? delete*", "-e --exclude", switches={"-n --dry-run": ""}),
    "commit tag": Program("", "-m --message", {"-F --file": "read"}),
    "apply am": Program("read*", "-p", special="saves"),
    "archive": Program("", "--format --prefix", {"-o --output": "write", "--remote": "repository"}),
}

_GH_VALUES = (
    "-t --title -b --body -q --jq --json --template -B --base -H --head -l --label -a --assignee -S --search -L "
    "--limit -n --notes --comment --subject"
)
_GH = {
    "api": Program(
        "link",
        "-X --method -f --raw-field -p --preview --cache",
        {"-F --field": "form", "--input": "read"},
        depth=0,
        reaches=True,
        powerful=True,
    ),
    "browse status version help completion": Program(depth=0),
    "gist": Program("link", reaches=True, subcommands={"create": Program("read*", "-d --desc -f", reaches=True)}),
    "repo": Program(
        "link", reaches=True, subcommands={"clone": Program("link write", reaches=True, after_dashes="rest")}
    ),
    "release": Program(reaches=True, subcommands={"upload create": Program("text read*", "--target", reaches=True)}),
}

PROGRAMS = {
    "git": Program(
        leading={"-C": "cd", "-c --git-dir --work-tree --namespace --config-env": "text"}, subcommands=_GIT, depth=1
    ),
    "gh glab": Program(
        "link",
        _GH_VALUES,
        {"-R --repo": "link", "--hostname": "host", "-F --body-file --notes-file": "read"},
        subcommands=_GH,
        depth=2,
        environment={"GH_HOST": "host"},
        reaches=True,
    ),
    "hg svn jj": Program("link*", "-m --message -r", depth=1),
}
