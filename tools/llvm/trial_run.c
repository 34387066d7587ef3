/* Runs a build on a trial's inputs. */
#include "isa/fields.h"
#include "sim/core/workload.h"
#include "tools/llvm/trial.h"
#include "tools/report.h"

struct loader {
    struct arena *arena;
    const struct inputs *inputs;
    struct observed *observed;
    const struct workload *whole;
    struct device *device;
};

static bool is_in_lds_of(const struct loader *loader, const struct area *area,
                         const struct group *group)
{
    const struct inputs *inputs = loader->inputs;
    const uint32_t width = divide_up(inputs->grid[0], inputs->group[0]),
                   height = divide_up(inputs->grid[1], inputs->group[1]);

    return key_place(area->key) == IN_LDS && (uint32_t)area->key + area->size <= group->lds_bytes &&
           key_number(area->key) == group->id[0] + width * (group->id[1] + height * group->id[2]);
}

static bool next_group(void *context, struct stream *stream, struct group *group)
{
    const struct loader *loader = context;

    if (!loader->whole->next_group(loader->whole->context, stream, group))
        return false;
    array_foreach (area, &loader->inputs->areas) {
        if (is_in_lds_of(loader, area, group))
            memcpy(group->lds + (uint32_t)area->key, area->initial, area->size);
    }
    return true;
}

static void retire_group(void *context, struct group *group)
{
    const struct loader *loader = context;

    array_foreach (area, &loader->inputs->areas) {
        if (is_in_lds_of(loader, area, group))
            loader->observed->areas[area - loader->inputs->areas.items] =
                arena_copy(loader->arena, group->lds + (uint32_t)area->key, area->size);
    }
    if (loader->whole->retire_group)
        loader->whole->retire_group(loader->whole->context, group);
}

/* That of the first lane of the first wave, in which the lanes take turns by dwords. */
static uint64_t scratch_address(const struct device *device, const struct area *area,
                                uint32_t offset)
{
    return device->scratch_address + (uint64_t)((uint32_t)area->key + offset) * WAVE_LANES;
}

static void fill_scratch(const struct loader *loader)
{
    array_foreach (area, &loader->inputs->areas) {
        for (uint32_t i = 0; key_place(area->key) == IN_SCRATCH && i < area->size;
             i += sizeof(uint32_t))
            memory_write(&loader->device->gpu->memory, scratch_address(loader->device, area, i),
                         area->initial + i, sizeof(uint32_t));
    }
}

/* No driver can fill LDS and scratch, but pointers to them are arguments like any other. */
static bool run_with_lds(void *context, struct gpu *gpu, const struct workload *whole,
                         struct error *error)
{
    struct loader *loader = context;
    struct workload workload = *whole;

    fill_scratch(loader);
    loader->whole = whole;
    workload.context = loader;
    workload.next_group = next_group;
    workload.retire_group = retire_group;
    return gpu_run_engine(gpu, &workload, error);
}

static struct job_options options_for(struct arena *arena, const struct trial *trial,
                                      const struct job *job)
{
    const struct inputs *inputs = &trial->inputs;
    const uint32_t count = job->entry->parameters.count,
                   lds_limit = target_lds_limit(trial->machine.target);
    struct argument *arguments =
        arena_array(arena, struct argument, count + inputs->areas.count + 1);
    struct job_options options = {.comparison = COMPARISON_DECLARED,
                                  .arguments = arguments,
                                  .argument_count = count,
                                  .variables = arguments + count,
                                  .command = "diff"};

    memcpy(options.grid, inputs->grid, sizeof options.grid);
    memcpy(options.group, inputs->group, sizeof options.group);
    if (job->kind == JOB_KERNEL)
        options.lds_bytes = lds_limit - MIN(job->kernel->lds_bytes, lds_limit);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = (struct argument){ARGUMENT_VALUE, "made up", inputs->values[i].size,
                                         inputs->values[i].data};
    array_foreach (area, &inputs->areas) {
        struct argument buffer = {ARGUMENT_BUFFER, "made up", area->size, area->initial};
        if (key_place(area->key) == IN_PRIVATE_ARGUMENT) {
            buffer.lane_count = inputs_item_count(inputs);
            arguments[key_number(area->key)] = buffer;
        } else if (key_place(area->key) == IN_VARIABLE && area->initial) {
            buffer.variable = area->name;
            arguments[count + options.variable_count++] = buffer;
        }
    }
    return options;
}

static bool map_areas(struct memory *memory, const struct inputs *inputs, struct error *error)
{
    array_foreach (area, &inputs->areas) {
        if (key_place(area->key) != IN_GLOBAL_MEMORY)
            continue;
        if (!memory_map(memory, area->key, area->size, area->name ? area->name : "made-up memory",
                        error))
            return false;
        memory_write(memory, area->key, area->initial, area->size);
    }
    return true;
}

static const uint8_t *read_area(const struct job_run *run, const struct area *area)
{
    const char *name = key_place(area->key) == IN_VARIABLE
                           ? arena_printf(run->arena, "@%s", area->name)
                           : area->name;

    if (key_place(area->key) == IN_GLOBAL_MEMORY) {
        uint8_t *bytes = arena_alloc(run->arena, area->size);
        return memory_read(&run->device->gpu->memory, area->key, bytes, area->size) ? bytes : NULL;
    }
    if (key_place(area->key) == IN_SCRATCH) {
        uint8_t *bytes = arena_alloc(run->arena, area->size);
        for (uint32_t i = 0; i < area->size; i += sizeof(uint32_t))
            memory_read(&run->device->gpu->memory, scratch_address(run->device, area, i), bytes + i,
                        sizeof(uint32_t));
        return bytes;
    }
    array_foreach (output, &run->result.outputs) {
        if (!strcmp(output->name, name) && output->bytes.size >= area->size)
            return output->bytes.data;
    }
    /* An export that is missing has not exported its values. */
    return key_place(area->key) == IN_EXPORT ? arena_alloc(run->arena, area->size) : NULL;
}

/* Undefined values, races, addresses and an intrinsic's cache policy may be the IR's. */
static bool is_compilers_fault(enum finding_kind kind, const struct machine *machine)
{
    return kind == FINDING_MISSING_WAITCNT || kind == FINDING_MISSING_WAIT_STATES ||
           kind == FINDING_UNALLOCATED_REGISTER || kind == FINDING_ILLEGAL_INSTRUCTION ||
           (kind == FINDING_ERRATUM && !machine->has_opaque_access) ||
           kind == FINDING_MISSING_WRITE_BACK;
}

static const struct finding *compiler_finding(struct arena *arena, const struct gpu *gpu,
                                              const struct machine *machine)
{
    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++) {
        const struct finding *finding = gpu_finding(gpu, i);
        if (is_compilers_fault(finding->kind, machine)) {
            const struct finding copy = finding_copy(arena, finding);
            return arena_copy(arena, &copy, sizeof copy);
        }
    }
    return NULL;
}

/* A kernel asks for no more scratch than its own stack. */
static const struct job *with_scratch(struct arena *arena, const struct inputs *inputs,
                                      const struct job *job)
{
    uint32_t end = 0;

    array_foreach (area, &inputs->areas) {
        if (key_place(area->key) == IN_SCRATCH)
            end = MAX(end, (uint32_t)(area->key + area->size));
    }
    if (!end)
        return job;

    struct job *copy = arena_copy(arena, job, sizeof *job);
    struct kernel *kernel = arena_copy(arena, job->kernel, sizeof *kernel);
    kernel->scratch_bytes = MAX(kernel->scratch_bytes, MAX(end, SCRATCH_POINTERS_END));
    kernel->rsrc2 |= RSRC2_SCRATCH;
    copy->kernel = kernel;
    return copy;
}

bool trial_run(struct arena *arena, const struct trial *trial, const struct job *job,
               const struct settings *settings, struct observed *observed, struct error *error)
{
    enum { SPARE_STEPS = 200000, STEPS_PER_UNIT_OF_WORK = 500 };
    const struct inputs *inputs = &trial->inputs;
    struct loader loader = {arena, inputs, observed};
    struct settings own = *settings;
    struct error failure = {0};

    *observed = (struct observed){arena_array(arena, const uint8_t *, inputs->areas.count + 1)};
    own.gpu.executor = (struct executor){run_with_lds, &loader};
    own.gpu.threads = 1;
    if (!own.gpu.step_limit && trial->machine.maker)
        own.gpu.step_limit = MIN(SPARE_STEPS + STEPS_PER_UNIT_OF_WORK * trial->machine.work,
                                 DEFAULT_STEP_LIMIT / 10);
    struct job_run run = {arena, with_scratch(arena, inputs, job), options_for(arena, trial, job),
                          device_create(&own, error)};
    loader.device = run.device;
    if (!run.device)
        return false;
    const bool ran =
        map_areas(&run.device->gpu->memory, inputs, &failure) && job_execute(&run, &failure);
    for (uint32_t i = 0; ran && i < inputs->areas.count; i++) {
        if (key_place(inputs->areas.items[i].key) != IN_LDS)
            observed->areas[i] = read_area(&run, &inputs->areas.items[i]);
    }
    observed->instructions = run.device->gpu->counts.instructions;
    observed->fault = failure.status == STATUS_FAULT ? arena_strdup(arena, failure.message)
                      : run.result.failures.count    ? run.result.failures.items[0]
                                                     : NULL;
    if (!trial->machine.has_assembly)
        observed->finding = compiler_finding(arena, run.device->gpu, &trial->machine);
    device_destroy(run.device);
    if (!ran && !observed->fault)
        *error = failure;
    return ran || observed->fault;
}
