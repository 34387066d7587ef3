#include "frontend/cli/claims.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "isa/elf.h"
#include "tools/regress/golden.h"
#include "util/json_file.h"
#include "util/output.h"

/* Each claim is a member of invocation->claims: the file's identity, and its path. */
static const char *claim_key(struct arena *arena, const char *identity, bool is_output)
{
    return arena_printf(arena, "%s %s", is_output ? "output" : "input", identity);
}

static const char *find_claim(const struct invocation *invocation, struct arena *arena,
                              const char *identity, bool is_output)
{
    return json_string_value(
        json_object_get(invocation->claims, claim_key(arena, identity, is_output)));
}

static bool claim(const struct invocation *invocation, const char *identity, const char *path,
                  bool is_output, struct error *error)
{
    struct arena *arena = invocation->arena;

    if (!identity)
        return true;
    const char *output = find_claim(invocation, arena, identity, true);
    const char *input = find_claim(invocation, arena, identity, false);
    if (is_output && output)
        return fail(error, STATUS_BAD_INPUT, "writing %s would destroy another output, %s", path,
                    output);
    if (is_output ? input : output)
        return fail(error, STATUS_BAD_INPUT, "writing %s would destroy the input %s",
                    is_output ? path : output, is_output ? input : path);
    json_object_set_new_nocheck(invocation->claims, claim_key(arena, identity, is_output),
                                json_text(path));
    return true;
}

bool cli_is_claimed(const struct invocation *invocation, const char *path)
{
    struct arena arena = {0};
    const char *identity = output_identity(&arena, path);
    const bool is_claimed = identity && (find_claim(invocation, &arena, identity, true) ||
                                         find_claim(invocation, &arena, identity, false));

    arena_free(&arena);
    return is_claimed;
}

/* Only one claim can have a standard stream, whatever is behind it. */
static bool claim_stream(const struct invocation *invocation, const char *name, struct error *error)
{
    if (json_object_get(invocation->claims, name))
        return fail(error, STATUS_BAD_INPUT, "%s is wanted for two things", name);
    json_object_set_new(invocation->claims, name, json_true());
    return true;
}

int cli_spool(const char *path, struct error *error)
{
    struct arena arena = {0};
    struct bytes contents;
    const int copy = memfd_create("input", MFD_CLOEXEC);
    const bool spooled =
        file_read(&arena, path, &contents, error) &&
        file_write(arena_printf(&arena, "/dev/fd/%d", copy), contents.data, contents.size, error);

    arena_free(&arena);
    if (!spooled)
        close(copy);
    return spooled ? copy : -1;
}

static bool spool_standard_input(struct error *error)
{
    const int copy = cli_spool("-", error);

    if (copy > STDIN_FILENO) {
        dup2(copy, STDIN_FILENO);
        close(copy);
    }
    return copy >= 0;
}

bool cli_claim_input(const struct invocation *invocation, const char *path, struct error *error)
{
    const bool is_stream = path_is_stream(path);

    return claim(invocation, output_identity(invocation->arena, is_stream ? "/dev/stdin" : path),
                 path, false, error) &&
           (!is_stream ||
            (claim_stream(invocation, "standard input", error) && spool_standard_input(error)));
}

bool cli_claim_inputs(const struct invocation *invocation, const struct path_list *paths,
                      struct error *error)
{
    array_foreach (path, paths) {
        if (!cli_claim_input(invocation, *path, error))
            return false;
    }
    return true;
}

bool cli_claim_golden(const struct invocation *invocation, const char *path, struct error *error)
{
    return claim(invocation, output_identity(invocation->arena, path), path,
                 cli_value(invocation, OPTION_UPDATE), error);
}

bool cli_claim_output(const struct invocation *invocation, const char *path, struct error *error)
{
    if (output_is_standard(path)) {
        if (!claim_stream(invocation, "standard output", error))
            return false;
        fflush(stdout);
        stdout = stderr; /* the descriptor stays, for the output alone */
    } else if (golden_is_at(path)) {
        return fail(error, STATUS_BAD_INPUT,
                    "writing %s would destroy a golden image; 'gcnsim test --update' renews those",
                    path);
    }
    return claim(invocation, output_identity(invocation->arena, path), path, true, error) &&
           output_check(path, error);
}

static bool is_replaceable(const char *path)
{
    static const char section[] = ".note.gcnsim";
    struct arena arena = {0};
    struct bytes old;
    struct error error;
    const bool replaceable =
        access(path, F_OK) != 0 ||
        (file_read(&arena, path, &old, &error) &&
         (!old.size || image_is_ours(old) ||
          (is_elf(old) && memmem(old.data, old.size, section, sizeof section))));

    arena_free(&arena);
    return replaceable;
}

bool cli_claim_default_output(const struct invocation *invocation, const char *path,
                              struct error *error)
{
    return cli_claim_output(invocation, path, error) &&
           (is_replaceable(path) ||
            fail(error, STATUS_BAD_INPUT,
                 "writing %s would destroy a file that is not marked as gcnsim's; say where to "
                 "write with -o",
                 path));
}

const char *cli_html_path(const struct invocation *invocation)
{
    const char *folder = cli_value(invocation, OPTION_HTML);

    return !folder || path_is_stream(folder)
               ? folder
               : arena_printf(invocation->arena, "%s/index.html", folder);
}

static bool claim_option(const struct invocation *invocation, enum option_id id,
                         struct error *error)
{
    const struct option_info *info = cli_option_info(id);
    const char *path = cli_value(invocation, id);

    if (info->role == ROLE_INPUT)
        return cli_claim_input(invocation, path, error);
    if (info->role == ROLE_OUTPUT)
        return cli_claim_output(invocation, path, error);
    if (!path_is_stream(path))
        return output_make_folder(path, error);
    return id == OPTION_HTML ||
           fail(error, STATUS_BAD_INPUT, "--%s takes a folder, not standard output", info->name);
}

bool cli_claim_command_line(const struct invocation *invocation, struct error *error)
{
    /* Reports may go in a folder that the command makes. */
    static const enum option_role order[] = {ROLE_INPUT, ROLE_OUTPUT_FOLDER, ROLE_OUTPUT};

    for (char **operand = invocation->operands; *operand; operand++) {
        const bool is_file = path_is_stream(*operand) ? !invocation->command->runs_program
                                                      : access(*operand, F_OK) == 0;
        if (is_file && !cli_claim_input(invocation, *operand, error))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        for (enum option_id id = OPTION_NONE; id < OPTION_COUNT; id++) {
            if (cli_value(invocation, id) && cli_option_info(id)->role == order[i] &&
                !claim_option(invocation, id, error))
                return false;
        }
    }
    return !cli_html_path(invocation) ||
           cli_claim_output(invocation, cli_html_path(invocation), error);
}
