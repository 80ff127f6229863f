/* Moorings.app's executable. It runs Python inside this very process.
 *
 * macOS knows an app by its process's executable. One that handed over to python3 would lose the
 * app's icon, notifications, permissions and Keychain items.
 *
 * macos.py defines RUNTIME, the way from this program's folder to the Python beside it.
 */
#include <Python.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <sys/auxv.h> /* the tests run this on Linux */
#endif

static void check(PyStatus status) {
    if (PyStatus_Exception(status)) Py_ExitStatusException(status);
}

static int find_runtime(char *runtime, char **argv) {
    char started[PATH_MAX], own[PATH_MAX], way[2 * PATH_MAX];
#ifdef __APPLE__
    uint32_t size = sizeof started;
    if (_NSGetExecutablePath(started, &size) != 0) return 0;
#else
    snprintf(started, sizeof started, "%s", (const char *)getauxval(AT_EXECFN));
#endif
    if (!realpath(started, own)) return 0;
    /* A link may serve as the `moorings` command, but macOS would look for the app beside it. */
    struct stat file;
    if (lstat(started, &file) == 0 && S_ISLNK(file.st_mode)) execv(own, argv);
    snprintf(way, sizeof way, "%s/%s", dirname(own), RUNTIME);
    return realpath(way, runtime) != NULL;
}

int main(int argc, char **argv) {
    char runtime[PATH_MAX], python[2 * PATH_MAX];
    if (!find_runtime(runtime, argv)) {
        perror("moorings: its Python was not found");
        return 1;
    }
    snprintf(python, sizeof python, "%s/bin/python%d.%d", runtime, PY_MAJOR_VERSION,
             PY_MINOR_VERSION);

    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.isolated = 1;
    config.parse_argv = 0; /* every argument is Moorings' own */
    config.write_bytecode = 0; /* a new file would break the signature */
    check(PyConfig_SetBytesArgv(&config, argc, argv));
    check(PyConfig_SetBytesString(&config, &config.home, runtime));
    /* Servers' environments are made from sys.executable, so it names the real Python. */
    check(PyConfig_SetBytesString(&config, &config.executable, python));
    check(PyConfig_SetString(&config, &config.run_module, L"moorings"));
    check(Py_InitializeFromConfig(&config));
    PyConfig_Clear(&config);
    return Py_RunMain();
}
