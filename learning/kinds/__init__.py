from learning.kinds.add_to_dictionary import AddToDictionary
from learning.kinds.base import Kind
from learning.kinds.keep_as_example import KeepAsExample
from learning.kinds.skip_repeat_approvals import SkipRepeatApprovals
from learning.kinds.start_enforcing import StartEnforcing

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (StartEnforcing(), AddToDictionary(), SkipRepeatApprovals(), KeepAsExample())
}
