"""What every script gets of this machine: a few environment variables, and the installation to read."""

import mimetypes
import os
import site
import sys
import sysconfig
import zoneinfo
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from nbagents import QUIET_BLAS
from nbagents.settings import Settings
from nbagents.workspace.font_cache import CACHE_VARIABLE, font_cache_path, font_folders

PACKAGE = Path(__file__).resolve().parents[1]

_VARIABLES = """
    PATH LANG LC_ALL LC_CTYPE TZ USER USERNAME LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONHOME
    OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS
    SYSTEMROOT WINDIR PATHEXT NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE
    HOME USERPROFILE XDG_DATA_HOME
"""  # The last line is for finding the user's fonts. A script is given a home of its own.
_NETWORK_VARIABLES = "HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy"
# Never a whole prefix: it may be /usr, a home folder or the project, and its etc/ may hold tokens.
_IN_PREFIX = "bin lib lib64 DLLs Lib Library pyvenv.cfg share/zoneinfo ssl/cacert.pem"
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /nix/store
    /System/Library /etc/ld.so.cache /etc/localtime /etc/timezone /etc/os-release /etc/fonts
    /etc/ssl/openssl.cnf /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup /sys/kernel/mm/transparent_hugepage
"""
_NETWORK_FILES = """
    /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/host.conf /etc/gai.conf /etc/services
    /etc/ssl/certs /etc/ssl/cert.pem /etc/pki/tls/certs /etc/pki/ca-trust
"""


class ScriptEnvironment:
    """The `variables` that every script starts with, and the paths that are `readable` to all of them."""

    def __init__(self, settings: Settings) -> None:
        cache = font_cache_path(user_cache_path("nbagents", appauthor=False), version("matplotlib"))
        libraries = _library_folders()
        self.variables = {name: os.environ[name] for name in _VARIABLES.split() if name in os.environ} | {
            "PYTHONPATH": os.pathsep.join(map(str, [*libraries, PACKAGE.parent])),
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONUTF8": "1",
            "PYTHONUNBUFFERED": "1",
            "PYTHONHASHSEED": "0",  # The order of a set is then the same at every refresh.
            # A pool of workers needs shared memory, which scripts are denied. So n_jobs runs in turn.
            "JOBLIB_MULTIPROCESSING": "0",
            **QUIET_BLAS,
            # Arrow's own allocator keeps what a table's loading has freed, and NumPy can't use that.
            "ARROW_DEFAULT_MEMORY_POOL": "system",
            # Large pages make loading a long table, and forking, cheaper.
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
            "MPLBACKEND": "Agg",
            CACHE_VARIABLE: str(cache),
        }
        self.readable = [PACKAGE, cache, *libraries, *_installation(), *font_folders()]
        self.readable += [path.expanduser() for path in settings.allow_read]
        if settings.allow_network:
            self.readable += map(Path, _NETWORK_FILES.split())
            proxies = {name: os.environ.get(name, "") for name in _NETWORK_VARIABLES.split()}
            self.variables |= {name: url for name, url in proxies.items() if url and "@" not in url}


def _library_folders() -> list[Path]:
    """The folders on sys.path that an installer filled, as opposed to those that hold the user's work."""
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    return [
        path
        for path in (Path(entry).resolve() for entry in sys.path)
        if path.is_relative_to(standard)
        or path.name in ("site-packages", "dist-packages")
        or (any(path.glob("*.dist-info")) and not _holds_own_files(path))
    ]


def _installation() -> list[Path]:
    paths = [Path(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in _IN_PREFIX.split()]
    paths += map(Path, [sys.executable, *_SYSTEM.split(), *zoneinfo.TZPATH, *mimetypes.knownfiles])
    native = (Path(entry).resolve() for entry in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [*paths, *(path for path in native if not _holds_own_files(path))]


def _holds_own_files(folder: Path) -> bool:
    return any(own.resolve().is_relative_to(folder) for own in (Path.cwd(), Path.home()))
