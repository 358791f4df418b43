"""Keeps what `compile` makes of a source in the folder that BELAY_LAB_COMPILED names.

Ansible keeps no bytecode of a collection or of a module's payload, so each run would compile the same text again.
Every Python of a test imports this file, 2.7 included.
"""

import os
import sys

FOLDER = os.environ.get("BELAY_LAB_COMPILED")


def _install():
    import _imp
    import builtins
    import marshal

    real = builtins.compile

    def cached(source, filename, mode, flags=0, dont_inherit=False, *more, **options):
        text = source.encode("utf-8", "surrogatepass") if isinstance(source, str) else source
        # Only whole modules are kept, as Ansible's loader and zipimport compile them.
        if flags or more or options or mode != "exec" or not dont_inherit or not isinstance(text, bytes):
            return real(source, filename, mode, flags, dont_inherit, *more, **options)
        name = [sys.implementation.cache_tag, str(sys.flags.optimize), _imp.source_hash(0, text).hex()]
        path = os.path.join(FOLDER, "-".join(name))
        if os.path.exists(path):
            with open(path, "rb") as kept:
                code = marshal.loads(kept.read())
            _imp._fix_co_filename(code, os.fspath(filename))
            return code
        code = real(source, filename, mode, 0, True)
        with open(path + "." + str(os.getpid()), "wb") as new:
            marshal.dump(code, new)
        os.replace(new.name, path)
        return code

    builtins.compile = cached


if FOLDER and sys.version_info >= (3, 7) and os.access(FOLDER, os.W_OK):
    _install()
