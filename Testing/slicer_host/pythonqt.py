"""PySide6 objects behind proxies that accept only what PythonQt accepts."""

import enum
import inspect

from PySide6.QtCore import SIGNAL, QMetaObject, QObject
from shiboken6 import Shiboken

from slicer_host.allowed import ALLOWED


class _Constant(int):
    """PythonQt's enums are integers. This one remembers what PySide6 wants back."""

    def __new__(cls, member):
        constant = super().__new__(cls, member.value)
        constant._member = member
        return constant


def wrap(value):
    if isinstance(value, enum.Enum):
        return _Constant(value)
    if isinstance(value, list):
        return tuple(map(wrap, value))
    return Proxy(value) if isinstance(value, Shiboken.Object) else value


def unwrap(value):
    if isinstance(value, _Constant):
        return value._member
    return value._native if isinstance(value, Proxy) else value


def _check_allowed(native_class, name):
    if not any(name in ALLOWED.get(base.__name__, ()) for base in native_class.__mro__):
        raise AttributeError(f"{native_class.__name__} has no attribute named '{name}' in slicer_host/allowed.py")


def _strict(function):
    def call(*arguments, **keywords):
        if keywords:
            raise ValueError("PythonQt takes no keyword arguments")
        return wrap(function(*map(unwrap, arguments)))

    return call


def _trimmed(slot, count):
    """PythonQt gives a plain function as many of the signal's values as it has parameters, defaulted ones too."""
    if inspect.isfunction(slot) or inspect.ismethod(slot):
        parameters = inspect.signature(slot).parameters.values()
        if not any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
            count = min(count, len(parameters))
    return lambda *values: slot(*map(wrap, values[:count]))


class ClassProxy:
    def __init__(self, native_class):
        self._native_class = native_class

    def __call__(self, *arguments, **keywords):
        return _strict(self._native_class)(*arguments, **keywords)

    def __getattr__(self, name):
        _check_allowed(self._native_class, name)
        value = getattr(self._native_class, name)
        return wrap(value) if isinstance(value, enum.Enum) else _strict(value)


class Proxy:
    """A Qt property is a value, not a call, and nothing else can be assigned."""

    def __init__(self, native):
        object.__setattr__(self, "_native", native)

    def __getattr__(self, name):
        _check_allowed(type(self._native), name)
        if (qt_property := self._property(name)) is not None:
            return wrap(self._native.property(qt_property.name()))
        if name == "className":
            return self._native.metaObject().className
        return self._connect if name == "connect" else _strict(getattr(self._native, name))

    def __setattr__(self, name, value):
        _check_allowed(type(self._native), name)
        qt_property = self._property(name)
        if qt_property is None or not qt_property.isWritable():
            raise AttributeError(f"'{name}' is no writable property of {type(self._native).__name__}")
        if not self._native.setProperty(qt_property.name(), unwrap(value)):
            raise AttributeError(f"Property '{name}' does not accept {value!r}")

    def _property(self, name):
        if not isinstance(self._native, QObject):
            return None
        meta = self._native.metaObject()
        index = meta.indexOfProperty("objectName" if name == "name" else name)
        return meta.property(index) if index >= 0 else None

    def _connect(self, signature, slot):
        """Raises for an unknown signal, where PythonQt would only log and never call the slot."""
        meta = self._native.metaObject()
        index = meta.indexOfSignal(QMetaObject.normalizedSignature(signature).data().decode())
        if index < 0:
            raise ValueError(f"{meta.className()} has no signal {signature}")
        count = meta.method(index).parameterCount()
        return bool(QObject.connect(self._native, SIGNAL(signature), _trimmed(slot, count)))
