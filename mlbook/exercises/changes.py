"""Find the names whose objects a script changes in place, under whatever name.

The script is followed, not run. An object is known by the node of the syntax tree that
made it, and an expression's value is the set of the objects that it may be.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable

BRANCHING = ast.If | ast.For | ast.While | ast.Try | ast.Match
_CODE = ast.FunctionDef | ast.ClassDef
_STORING = {"add", "append", "extend", "insert", "setdefault", "update"}
_FITTING = {"fit", "fit_transform", "set_params"}  # these change a pipeline's steps too
_CHANGING = {*_STORING, *_FITTING, "clear", "fill", "pop", "remove", "reverse", "sort"}
_VIEWS = {"get", "items", "values", "ravel", "reshape", "fit"}  # of their owner
_HOLDERS = {"dict", "enumerate", "list", "reversed", "sorted", "zip", "make_pipeline"}

Objects = set[ast.AST]
Scope = dict[str, Objects]


class Changes:
    """Takes in the statements of a script, from the top."""

    def __init__(self) -> None:
        self._globals: Scope = {}
        self._held: dict[ast.AST, Objects] = defaultdict(set)
        self._calling: Objects = set()
        self._touched: Objects = set()
        self._names: set[str] = set()

    def by(self, statement: ast.stmt) -> set[str]:
        """Return the names that the next statement may change, but for those bound."""
        self._touched, self._names, scope = set(), set(), self._globals
        self._follow(statement, scope)
        return self._names | {
            n for n in scope if self._within(scope[n]) & self._touched
        }

    def _within(self, objects: Objects) -> Objects:
        """These objects, and all that they hold. A part may be a view of the whole."""
        found = set(objects)
        while more := {part for whole in found for part in self._held[whole]} - found:
            found |= more
        return found

    def _all(self, nodes: Iterable[ast.AST], scope: Scope) -> Objects:
        return {found for node in nodes for found in self._follow(node, scope)}

    def _write(self, owner: ast.expr, stored: Objects, scope: Scope) -> Objects:
        """Change `owner`, which then holds `stored`. Of a module, change the name."""
        self._touched |= (objects := self._follow(owner, scope))
        for whole in objects:
            self._held[whole] |= stored
        while isinstance(owner, ast.Attribute | ast.Subscript):
            owner = owner.value
        if isinstance(owner, ast.Name) and not objects:
            self._names.add(owner.id)
        return objects

    def _bind(self, target: ast.expr, value: Objects, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope[name] = value or {target}
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._bind(part, self._within(value), scope)
            case ast.Attribute(owner) | ast.Subscript(owner):
                self._write(owner, value, scope)

    def _enter(self, function: ast.FunctionDef, given: Objects) -> None:
        """Follow a function's body, as if each argument might be any that was given."""
        nodes = list(ast.walk(function))
        scope = self._globals | {n.arg: given for n in nodes if isinstance(n, ast.arg)}
        self._names.update(*(n.names for n in nodes if isinstance(n, ast.Global)))
        self._calling.add(function)
        self._all(function.body, scope)
        self._calling.remove(function)

    def _call(self, call: ast.Call, scope: Scope, for_effect: bool = False) -> Objects:
        given = self._all([*call.args, *(k.value for k in call.keywords)], scope)
        match call.func:
            case ast.Attribute(owner, name):
                objects = self._follow(owner, scope)
                if name in _CHANGING and (objects or not isinstance(owner, ast.Name)):
                    self._write(owner, given if name in _STORING else set(), scope)
                    self._touched |= (
                        self._within(objects) if name in _FITTING else set()
                    )
                return objects if name in _VIEWS else {call}
            case ast.Name(name) if name in _HOLDERS:
                self._held[call] |= given
            case ast.Name(name):
                own = [f for f in scope.get(name, ()) if isinstance(f, ast.FunctionDef)]
                for function in {*own} - self._calling:
                    self._enter(function, given)
                if for_effect and not own and name != "print":
                    self._touched |= {
                        o for o in self._within(given) if not isinstance(o, _CODE)
                    }
        return {call}

    def _follow(self, node: ast.AST, scope: Scope) -> Objects:
        """Note what `node` binds and changes; return the objects that it may be."""
        match node:
            case ast.Name(name):
                return scope.get(name, set())
            case ast.Attribute(whole) | ast.Subscript(whole) | ast.Starred(whole):
                return self._within(self._follow(whole, scope))
            case ast.IfExp(_, first, second):
                return self._all([first, second], scope)
            case ast.Call():
                return self._call(node, scope)
            case ast.Expr(ast.Call() as call):
                self._call(call, scope, for_effect=True)
            case ast.Tuple(parts) | ast.List(parts) | ast.Dict(values=parts):
                self._held[node] |= self._all(parts, scope)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                scope[name] = {node}
            case ast.AugAssign(owner, _, value):
                self._follow(value, scope)
                self._write(owner, set(), scope)
            case ast.Delete(targets):
                for target in targets:
                    self._bind(target, set(), scope)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(parts)) if len(names) == len(
                parts
            ):
                values = [self._follow(part, scope) for part in parts]
                for target, objects in zip(names, values, strict=True):
                    self._bind(target, objects, scope)
            case ast.Assign(targets, value):
                objects = self._follow(value, scope)
                for target in targets:
                    self._bind(target, objects, scope)
            case ast.AnnAssign(owner, _, ast.expr() as value):
                self._bind(owner, self._follow(value, scope), scope)
            case _:
                self._compound(node, scope)
        return {node}

    def _compound(self, node: ast.AST, scope: Scope) -> None:
        """Follow the parts of a node. A branch may not run, so old values stay too."""
        before, loops = dict(scope), getattr(node, "generators", [])
        scope = dict(scope) if loops else scope
        for loop in [node] if isinstance(node, ast.For) else loops:
            self._bind(loop.target, self._within(self._follow(loop.iter, scope)), scope)
        made = self._all(ast.iter_child_nodes(node), scope)
        self._held[node] |= made if loops else set()
        if isinstance(node, BRANCHING):
            scope |= {name: scope[name] | before[name] for name in before}
