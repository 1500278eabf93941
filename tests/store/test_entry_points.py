"""Python and SQL meet in one place: a store method for each routine of sql/entry, and no other call."""

import ast
import importlib
import re
from functools import cache
from pathlib import Path

import threadkeep

PACKAGE = Path(threadkeep.__file__).parent
STORE = PACKAGE / "store"


def routines_in(folder):
    """Each routine's name, and its arguments' names as Python gives them."""
    sql = "".join(path.read_text(encoding="utf-8") for path in (STORE / "sql" / folder).rglob("*.sql"))
    found = re.findall(r"create or replace function (\w+)\((.*?)\)", sql, re.DOTALL)
    return sorted((name, sorted(re.findall(r"\bp_(\w+)", arguments))) for name, arguments in found)


def calls_of(name, module):
    """Each call of something whose name ends in `name`, with the function that it stands in."""
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef):
            for node in ast.walk(function):
                if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(name):
                    yield function, node


def argument_names(path, function, call):
    """`**x._asdict()` stands for the fields of the type that the method declares for `x`."""
    for keyword in call.keywords:
        if keyword.arg is None:
            module = importlib.import_module(f"threadkeep.store.{path.stem}")
            types = {f"{parameter.arg}._asdict()": parameter.annotation for parameter in function.args.args}
            yield from getattr(module, types[ast.unparse(keyword.value)].id)._fields
        elif keyword.arg not in ("seconds", "with_usage"):
            yield keyword.arg


@cache
def database_calls():
    """The file, method, routine and argument names of each `db.call(...)` in the package."""
    found = []
    for path in PACKAGE.rglob("*.py"):
        module = ast.parse(path.read_text(encoding="utf-8"))
        for function, call in calls_of("db.call", module):
            arguments = sorted(argument_names(path, function, call))
            # Methods may share a private one, to which each passes its routine's name first.
            is_shared = function.name.startswith("_") and isinstance(call.args[0], ast.Name)
            for method, naming in calls_of(f"self.{function.name}", module) if is_shared else [(function, call)]:
                found.append((path, method.name, ast.literal_eval(naming.args[0]), arguments))
    return found


def test_routines_are_called_only_by_store_methods_of_the_same_name():
    misplaced = [
        f"{path.relative_to(PACKAGE)}: {method}"
        for path, method, routine, _ in database_calls()
        if path.parent != STORE or method != routine
    ]
    assert misplaced == []


def test_each_entry_point_is_called_once_with_its_arguments_and_no_other_routine_is():
    called = sorted((routine, arguments) for _, _, routine, arguments in database_calls())
    assert called == routines_in("entry") != []
