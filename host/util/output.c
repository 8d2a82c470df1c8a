/* Writing files so that a failure, or a signal, leaves the old ones as they were. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "host/util/failure.h"
#include "host/util/file.h"

enum { MAX_LINKS = 40, READ_AND_WRITE = 0666, ALL_MODE_BITS = 07777 };

enum method {
    REPLACE,    /* a new file is renamed over it */
    DESCRIPTOR, /* it names one that we were given, as /dev/stdout does */
    DIRECT,     /* a device or a pipe, or a file whose owner a new one could not have */
};

struct target {
    enum method method;
    int descriptor;
    char path[PATH_MAX]; /* past any link, with its folder resolved */
    bool exists;
    struct stat status;
};

/* The new file of each output until it is renamed, or "". The signal handler reads these. */
static char temporaries[MAX_OUTPUTS][PATH_MAX];

static void remove_temporaries(void)
{
    for (size_t i = 0; i < MAX_OUTPUTS; i++) {
        if (temporaries[i][0])
            unlink(temporaries[i]);
        temporaries[i][0] = '\0';
    }
}

static void on_signal(int number)
{
    remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (signal(numbers[i], on_signal) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           failure("%s", strerror(ENAMETOOLONG));
}

/* Follows links by hand, since the last may dangle, or may stand for one of our descriptors. */
static bool follow_links(struct target *target, const char *path)
{
    char folder[PATH_MAX], link[PATH_MAX], next[PATH_MAX], own_descriptors[PATH_MAX];

    snprintf(own_descriptors, sizeof own_descriptors, "/proc/%d/fd", getpid());
    for (int links = 0; links < MAX_LINKS; links++, path = next) {
        const char *name = basename(strdupa(path));

        if (!realpath(dirname(strdupa(path)), folder))
            return system_failure();
        if (!join(target->path, folder, name))
            return false;

        ssize_t size = readlink(target->path, link, sizeof link - 1);
        if (size < 0)
            return true;
        if (strcmp(folder, own_descriptors) == 0) {
            target->method = DESCRIPTOR;
            target->descriptor = (int)strtol(name, NULL, 10);
            return true;
        }
        link[size] = '\0';
        if (!join(next, *link == '/' ? "" : folder, link))
            return false;
    }
    return failure("%s", strerror(ELOOP));
}

static bool find_target(struct target *target, const char *path)
{
    *target = (struct target){.method = file_is_standard(path) ? DESCRIPTOR : REPLACE,
                              .descriptor = STDOUT_FILENO};
    if (!*path || path[strlen(path) - 1] == '/')
        return failure("%s", strerror(*path ? EISDIR : ENOENT));
    if (target->method == REPLACE && !follow_links(target, path))
        return false;
    if (target->method == DESCRIPTOR)
        return !isatty(target->descriptor) || failure("standard output is a terminal");

    target->exists = stat(target->path, &target->status) == 0;
    if (target->exists ? access(target->path, W_OK) != 0 : errno != ENOENT)
        return system_failure();
    if (target->exists && S_ISDIR(target->status.st_mode))
        return failure("%s", strerror(EISDIR));
    if (target->exists && !S_ISREG(target->status.st_mode))
        target->method = DIRECT;
    return target->method == DIRECT || access(dirname(strdupa(target->path)), W_OK | X_OK) == 0 ||
           system_failure();
}

static bool write_and_close(int fd, struct span rest, bool syncs)
{
    bool written = true;

    while (written && rest.size) {
        ssize_t count = write(fd, rest.data, rest.size);

        written = count >= 0;
        rest = span_from(rest, (size_t)count);
    }
    written = (written && (!syncs || fsync(fd) == 0)) || system_failure();
    return close(fd) == 0 ? written : system_failure();
}

/* Labels and access lists are kept. IMA's and EVM's attributes vouch for the old content. */
static void copy_attributes(const char *path, int fd)
{
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t names_size = listxattr(path, names, sizeof names);

    for (const char *name = names; name - names < names_size; name += strlen(name) + 1) {
        ssize_t size = getxattr(path, name, value, sizeof value);

        if (size >= 0 && strcmp(name, "security.ima") != 0 && strcmp(name, "security.evm") != 0)
            fsetxattr(fd, name, value, (size_t)size, 0);
    }
}

/* Returns false if the new file cannot have the old one's owner. */
static bool take_after_old_file(const struct target *target, int fd)
{
    const struct stat *old = &target->status;
    struct stat new;
    mode_t mask = umask(0);

    umask(mask);
    if (target->exists && fstat(fd, &new) == 0 &&
        (new.st_uid != old->st_uid || new.st_gid != old->st_gid) &&
        fchown(fd, old->st_uid, old->st_gid) != 0)
        return false;
    /* This may fail on FAT, the usual boot partition. */
    fchmod(fd, target->exists ? old->st_mode & ALL_MODE_BITS : READ_AND_WRITE & ~mask);
    copy_attributes(target->path, fd);
    return true;
}

static bool write_temporary(struct target *target, const struct output *output,
                            char temporary[PATH_MAX])
{
    if (target->method != REPLACE)
        return true;
    if (!join(temporary, dirname(strdupa(target->path)), ".piggy-XXXXXX"))
        return false;

    int fd = mkstemp(temporary);
    if (fd < 0)
        return system_failure();
    if (!take_after_old_file(target, fd))
        target->method = DIRECT;
    /* Even then it is written, which shows that there is room. */
    return write_and_close(fd, output->content, output->durable);
}

static bool write_directly(const struct target *target, const struct output *output)
{
    struct stat status;

    if (target->method == REPLACE)
        return true;

    int fd = target->method == DESCRIPTOR ? dup(target->descriptor) : open(target->path, O_WRONLY);
    if (fd < 0 || fstat(fd, &status) != 0)
        return system_failure();

    bool is_file = target->method == DIRECT && S_ISREG(status.st_mode);
    if (S_ISBLK(status.st_mode)) {
        off_t start = lseek(fd, 0, SEEK_CUR), room = lseek(fd, 0, SEEK_END) - start;

        if (lseek(fd, start, SEEK_SET) != start || (uint64_t)room < output->content.size) {
            close(fd);
            return failure("the device holds only %lld bytes", (long long)room);
        }
    }
    return write_and_close(fd, output->content, is_file || S_ISBLK(status.st_mode)) &&
           (!is_file || truncate(target->path, (off_t)output->content.size) == 0 ||
            system_failure());
}

static bool replace(const struct target *target, const struct output *output,
                    char temporary[PATH_MAX])
{
    if (target->method != REPLACE)
        return true;
    if (rename(temporary, target->path) != 0)
        return system_failure();

    /* The new name is on the disk only once its folder is. */
    int folder = output->durable ? open(dirname(temporary), O_RDONLY) : -1;
    *temporary = '\0';
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

static bool write_failure(const char *path)
{
    return failure("cannot write %s: %s", path, failure_text());
}

bool file_check_writable(const char *path)
{
    struct target target;

    return find_target(&target, path) || write_failure(path);
}

static bool check_distinct(const struct target *targets, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (targets[i].method != DESCRIPTOR && strcmp(targets[i].path, targets[index].path) == 0 &&
            !S_ISCHR(targets[i].status.st_mode))
            return failure("it is named for two outputs");
    return true;
}

bool file_write(const struct output *outputs, size_t count)
{
    struct target targets[MAX_OUTPUTS];
    bool done = true;

    catch_signals();
    for (size_t i = 0; done && i < count; i++)
        done = (find_target(&targets[i], outputs[i].path) && check_distinct(targets, i) &&
                write_temporary(&targets[i], &outputs[i], temporaries[i])) ||
               write_failure(outputs[i].path);
    for (size_t i = 0; done && i < count; i++)
        done = write_directly(&targets[i], &outputs[i]) || write_failure(outputs[i].path);
    for (size_t i = 0; done && i < count; i++)
        done = replace(&targets[i], &outputs[i], temporaries[i]) || write_failure(outputs[i].path);
    remove_temporaries();
    return done;
}
