"""Render templates with Jinja2 as dbt sets it up. Reads a JSON list, and writes one with null for each that fails."""
import itertools
import json
import re
import resource
import signal
import sys
import warnings
from collections.abc import Callable

import jinja2.sandbox
import yaml


def with_default(function: Callable[..., object], *errors: type[Exception]) -> Callable[..., object]:
    def call(value: object, default: object = None, **options: bool) -> object:
        try:
            return function(value, **options)
        except errors:
            return default

    return call


def dump_yaml(value: object, sort_keys: bool = False) -> str:
    return yaml.safe_dump(value, sort_keys=sort_keys)


def load_yaml(text: str) -> object:
    return yaml.load(text, yaml.CSafeLoader)


def members(module: object) -> dict[str, object]:
    return {name: getattr(module, name) for name in dir(module) if not name.startswith("_")}


def environment() -> jinja2.Environment:
    env = jinja2.sandbox.SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    for name in ("as_text", "as_bool", "as_native", "as_number"):
        env.filters[name] = lambda value: value
    env.filters["is_list"] = lambda value: isinstance(value, list)
    env.globals.update(
        fromjson=with_default(json.loads, ValueError),
        tojson=with_default(json.dumps, ValueError),
        fromyaml=with_default(load_yaml, ValueError, yaml.YAMLError),
        toyaml=with_default(dump_yaml, ValueError, yaml.YAMLError),
        set=with_default(set, TypeError),
        zip=zip,
        modules={"re": members(re), "itertools": members(itertools)},
        given="global",
    )
    return env


def give_up(*_: object) -> None:
    raise TimeoutError


def render(env: jinja2.Environment, source: str) -> str | None:
    try:
        template = env.from_string(source)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)  # a loop may feed the list that it reads
        return template.render()
    except Exception:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, give_up)
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    sandbox = environment()
    json.dump([render(sandbox, template) for template in json.load(sys.stdin)], sys.stdout)
