#include "sim/engine/jit/translation.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "isa/fields.h"
#include "sim/engine/accurate/op_timing.h"
#include "sim/engine/fast/chain.h"
#include "sim/exec/memory/access.h"
#include "util/disk_cache.h"
#include "util/text.h"

bool translator_find(struct arena *arena, struct translator *translator)
{
    static const char *const places[] = {"gcnsim-jit", "../libexec/gcnsim-jit"};
    const char *self = process_own_file(arena);
    struct stat status;

    for (size_t i = 0; self && i < COUNT_OF(places); i++) {
        translator->path = path_beside(arena, self, places[i]);
        if (stat(translator->path, &status) == 0) {
            translator->stamp = arena_printf(
                arena, "gcnsim-jit %s %jd %jd.%ld\n", GCNSIM_VERSION, (intmax_t)status.st_size,
                (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
            return true;
        }
    }
    return false;
}

struct bytes translation_request(struct arena *arena, const struct gpu *gpu,
                                 const struct workload *workload, const struct code *code)
{
    const struct shader_state *shader = workload->shader;
    const size_t code_bytes = code->end - code->start;
    const size_t stretch_bytes = gpu->accurate ? code->op_count : 0;
    const size_t size = sizeof(struct jit_request) + stretch_bytes + code_bytes;
    struct jit_request *request = arena_alloc(arena, size);
    uint8_t *const stretches = (uint8_t *)(request + 1);

    *request = (struct jit_request){
        .host_path = gpu->options.host_path,
        .approximation = code->approximation,
        .use = code->use,
        .mode = mode_from_rsrc1(shader->rsrc1),
        .shape = code == workload->code && !gpu->accurate && code->tier == TIER_INTERPRETED
                     ? workload->shape
                     : (struct grid_shape){0},
        .is_general = code->tier == TIER_GUARDED,
        .has_scratch = shader->scratch.wave_bytes != 0,
        .has_stretches = stretch_bytes != 0,
        .keeps_dead_registers = stretch_bytes && steps_show_old_values(code),
        .op_count = code->op_count,
        .wave_bytes = sizeof(struct wave),
        .op_bytes = sizeof(struct op)};
    target_write_spec(&code->target, request->target);
    if (stretch_bytes)
        steps_list_stretches(code, stretches);
    memcpy(stretches + stretch_bytes, code->bytes, code_bytes);
    return (struct bytes){(const uint8_t *)request, size};
}

static const char *cache_key(struct arena *arena, const struct translator *translator,
                             struct bytes request)
{
    struct text key = {.arena = arena};

    text_append(&key, translator->stamp);
    for (const uint8_t *byte = request.data; byte < request.data + request.size; byte++)
        text_append_bytes(&key, (char[]){(char)('a' + *byte / 16), (char)('a' + *byte % 16)}, 2);
    return text_string(&key);
}

static void run_lanes(struct wave *wave, const struct op *op, uint64_t lanes)
{
    const uint64_t exec = wave_exec(wave);

    if (wave->state == WAVE_FAULTED && wave->op <= op)
        return;
    wave_set_sgpr64(wave, SGPR_EXEC, lanes);
    op->run(wave, op);
    wave_set_sgpr64(wave, SGPR_EXEC, exec);
}

static void load_scalars(struct wave *wave, const struct op *op, uint32_t *words)
{
    const struct inst *inst = &op->inst;
    uint32_t *const own = wave->sgpr, sgprs[SGPR_HARDWARE_COUNT] = {0};

    memcpy(&sgprs[inst->src[0].value], words, inst->src[0].dwords * sizeof *words);
    if (inst->src[1].kind == OPERAND_SGPR)
        sgprs[inst->src[1].value] = words[SCALAR_LOAD_OPERANDS - 1];
    wave->sgpr = sgprs;
    run_lanes(wave, op, 0);
    wave->sgpr = own;
    memcpy(words, &sgprs[inst->dst.value], inst->dst.dwords * sizeof *words);
}

static uint8_t *map_host_code(const uint8_t *bytes, size_t size)
{
    static const struct jit_runtime runtime = {alu_need, run_lanes, load_scalars, wave_flat_bytes};
    uint8_t *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (code == MAP_FAILED)
        return NULL;
    memcpy(code, bytes, size);
    memcpy(code, &runtime, sizeof runtime);
    if (mprotect(code, size, PROT_READ | PROT_EXEC) == 0)
        return code;
    munmap(code, size);
    return NULL;
}

/* A translator that was stopped leaves a short reply. */
static bool load(struct arena *arena, struct translation *translation, struct bytes reply)
{
    const uint32_t ops = ((const struct jit_request *)translation->request.data)->op_count;
    const size_t head = sizeof translation->reply + ops;

    if (reply.size < head)
        return false;
    memcpy(&translation->reply, reply.data, sizeof translation->reply);
    if (reply.size - head != translation->reply.code_bytes)
        return false;
    translation->is_entry = arena_copy(arena, reply.data + sizeof translation->reply, ops);
    translation->host_code = map_host_code(reply.data + head, translation->reply.code_bytes);
    return translation->host_code;
}

void translation_find_on_disk(struct arena *arena, const struct translator *translator,
                              struct translation *translation)
{
    struct arena scratch = {0};
    struct cached cached;

    if (disk_cache_find(&scratch, cache_key(&scratch, translator, translation->request), &cached) &&
        cached.is_own && load(arena, translation, cached.binary))
        translation->state = TRANSLATION_READY;
    arena_free(&scratch);
}

void translation_start(const struct translator *translator, struct translation *translation)
{
    const char *const argv[] = {translator->path, NULL};
    struct error ignored;

    translation->state = process_start(&translation->process, argv, translation->request, &ignored)
                             ? TRANSLATION_UNDER_WAY
                             : TRANSLATION_FAILED;
}

void translation_finish(struct arena *arena, const struct translator *translator,
                        struct translation *translation)
{
    struct arena scratch = {0};
    struct process_result result;
    struct error ignored;

    translation->state = TRANSLATION_FAILED;
    if (process_finish(&scratch, &translation->process, &result, &ignored) &&
        load(arena, translation, result.output)) {
        translation->state = TRANSLATION_READY;
        disk_cache_store(&scratch, cache_key(&scratch, translator, translation->request),
                         (struct cached){result.output, ""});
    }
    arena_free(&scratch);
}

static const struct op *interpret(struct wave *wave, const struct op *op)
{
    return op->run(wave, op);
}

static op_handler *function_at(const struct translation *translation, uint32_t offset)
{
    const uint8_t *address = translation->host_code + offset;
    op_handler *function;

    memcpy(&function, &address, sizeof function);
    return function;
}

void translation_install(const struct translation *translation, struct code *code)
{
    op_handler *function = function_at(translation, translation->reply.function);

    if (translation->reply.group_function) {
        code->run_group = function_at(translation, translation->reply.group_function);
        code->group_shape = ((const struct jit_request *)translation->request.data)->shape;
    }
    code_unchain(code);
    for (uint32_t i = 0; i < code->op_count; i++) {
        if (translation->is_entry[i] && !code->ops[i].translated)
            code->ops[i].translated = function;
    }
    code->fallback = translation->reply.has_guards ? interpret : function;
    code->tier = translation->reply.has_guards ? TIER_GUARDED : TIER_FINAL;
    code->live_vgprs = MIN(code->live_vgprs, translation->reply.live_vgprs);
}

void translation_release(struct translation *translation)
{
    struct arena scratch = {0};
    struct process_result result;
    struct error ignored;

    if (translation->state == TRANSLATION_UNDER_WAY) {
        process_kill(&translation->process);
        process_finish(&scratch, &translation->process, &result, &ignored);
    }
    if (translation->host_code)
        munmap(translation->host_code, translation->reply.code_bytes);
    arena_free(&scratch);
}
