/* ACO, through RADV's null device, which compiles for any chip with no GPU present. */
#include "tests/bench/compiler/radv.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "util/bits.h"

enum { MAX_SETS = 8, MAX_BINDINGS = 64, PUSH_BYTES = 256, COLOR_TARGETS = 4, MAX_RECORDS = 64 };

#define ENTRY_POINT(radv, name) ((PFN_##name)vkGetDeviceProcAddr((radv)->device, #name))

/* The objects that one pipeline needs. */
struct setup {
    VkDescriptorSetLayout sets[MAX_SETS];
    uint32_t set_count;
    VkPipelineLayout layout;
    VkPipelineShaderStageCreateInfo stages[2];
};

static const VkShaderStageFlagBits stage_bits[] = {
    [STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
    [STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
    [STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
};

double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    struct rusage forks;
    getrusage(RUSAGE_CHILDREN, &forks);
    return (double)(now.tv_sec + forks.ru_utime.tv_sec + forks.ru_stime.tv_sec) +
           (double)now.tv_nsec * 1e-9 +
           (double)(forks.ru_utime.tv_usec + forks.ru_stime.tv_usec) * 1e-6;
}

static bool succeeded(VkResult result, const char *action, struct error *error)
{
    return result >= 0 || fail(error, STATUS_UNSUPPORTED, "RADV cannot %s (%d)", action, result);
}

static bool create_render_pass(struct radv *radv, struct error *error)
{
    VkAttachmentDescription attachments[COLOR_TARGETS];
    VkAttachmentReference references[COLOR_TARGETS];
    for (uint32_t i = 0; i < COLOR_TARGETS; i++) {
        attachments[i] = (VkAttachmentDescription){.format = VK_FORMAT_R32G32B32A32_SFLOAT,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
        references[i] = (VkAttachmentReference){i, VK_IMAGE_LAYOUT_GENERAL};
    }
    VkSubpassDescription subpass = {.colorAttachmentCount = COLOR_TARGETS,
                                    .pColorAttachments = references};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = COLOR_TARGETS, .pAttachments = attachments,
                                   .subpassCount = 1, .pSubpasses = &subpass};
    return succeeded(vkCreateRenderPass(radv->device, &info, NULL, &radv->render_pass),
                     "create a render pass", error);
}

static bool create_device(struct radv *radv, VkPhysicalDevice physical, struct error *error)
{
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    return succeeded(vkCreateDevice(physical, &info, NULL, &radv->device), "open a device", error);
}

bool radv_open(struct radv *radv, const struct target *target, struct error *error)
{
    setenv("VK_ICD_FILENAMES", "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json", false);
    setenv("RADV_FORCE_FAMILY", target->name, true);
    setenv("RADV_DEBUG", "nocache", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    if (!succeeded(vkCreateInstance(&info, NULL, &radv->instance), "start", error))
        return false;
    vkEnumeratePhysicalDevices(radv->instance, &(uint32_t){1}, &physical);
    if (!physical)
        return fail(error, STATUS_UNSUPPORTED, "RADV does not know %s", target->name);
    return create_device(radv, physical, error) && create_render_pass(radv, error);
}

void radv_close(struct radv *radv)
{
    vkDestroyRenderPass(radv->device, radv->render_pass, NULL);
    vkDestroyDevice(radv->device, NULL);
    vkDestroyInstance(radv->instance, NULL);
}

static void create_set_layout(const struct radv *radv, const struct kernel *kernel, uint32_t set,
                              VkDescriptorSetLayout *layout)
{
    static const VkDescriptorType types[] = {
        [BINDING_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        [BINDING_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        [BINDING_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
        [BINDING_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        [BINDING_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        [BINDING_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
        [BINDING_IMAGE_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    };
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .pBindings = bindings};
    array_foreach (binding, &kernel->bindings)
        if (binding->kind != BINDING_VERTEX_INPUT && binding->set == set &&
            info.bindingCount < MAX_BINDINGS)
            bindings[info.bindingCount++] =
                (VkDescriptorSetLayoutBinding){binding->binding, types[binding->kind],
                                               MAX(binding->count, 1), VK_SHADER_STAGE_ALL};
    vkCreateDescriptorSetLayout(radv->device, &info, NULL, layout);
}

static struct setup create_setup(const struct radv *radv, const struct bench_pipeline *pipeline)
{
    const struct kernel *kernel = pipeline->stages[pipeline->measured].kernel;
    struct setup setup = {0};
    array_foreach (binding, &kernel->bindings)
        setup.set_count = CLAMP(binding->set + 1, setup.set_count, MAX_SETS);
    for (uint32_t set = 0; set < setup.set_count; set++)
        create_set_layout(radv, kernel, set, &setup.sets[set]);
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = setup.set_count,
        .pSetLayouts = setup.sets, .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
    vkCreatePipelineLayout(radv->device, &layout, NULL, &setup.layout);
    for (uint32_t i = 0; i < pipeline->count; i++) {
        const struct pipeline_stage *stage = &pipeline->stages[i];
        VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = 4 * stage->module.count,
                                           .pCode = stage->module.words};
        setup.stages[i] = (VkPipelineShaderStageCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage_bits[stage->kernel->stage], .pName = stage->kernel->name};
        vkCreateShaderModule(radv->device, &module, NULL, &setup.stages[i].module);
    }
    return setup;
}

static void destroy_setup(const struct radv *radv, const struct setup *setup)
{
    for (uint32_t i = 0; i < COUNT_OF(setup->stages); i++)
        vkDestroyShaderModule(radv->device, setup->stages[i].module, NULL);
    vkDestroyPipelineLayout(radv->device, setup->layout, NULL);
    for (uint32_t set = 0; set < setup->set_count; set++)
        vkDestroyDescriptorSetLayout(radv->device, setup->sets[set], NULL);
}

/* As with our compiler, each vertex input has a buffer of its own. */
static VkResult create_graphics(const struct radv *radv, const struct kernel *vertex,
                                VkGraphicsPipelineCreateInfo info, VkPipeline *pipeline)
{
    VkVertexInputBindingDescription buffers[MAX_PARAMETERS];
    VkVertexInputAttributeDescription attributes[MAX_PARAMETERS];
    uint32_t inputs = 0;
    array_foreach (binding, &vertex->bindings) {
        if (binding->kind != BINDING_VERTEX_INPUT || inputs == MAX_PARAMETERS)
            continue;
        buffers[inputs] = (VkVertexInputBindingDescription){inputs, 4 * sizeof(float)};
        attributes[inputs] = (VkVertexInputAttributeDescription){binding->binding, inputs,
                                                                 VK_FORMAT_R32G32B32A32_SFLOAT};
        inputs++;
    }
    VkPipelineColorBlendAttachmentState targets[COLOR_TARGETS];
    for (uint32_t i = 0; i < COLOR_TARGETS; i++)
        targets[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
    info.renderPass = radv->render_pass;
    info.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        NULL,
        0,
        inputs,
        buffers,
        inputs,
        attributes};
    info.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    info.pViewportState = &(VkPipelineViewportStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, 1, 1, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {1, 1}}};
    info.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    info.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    info.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = COLOR_TARGETS,
        .pAttachments = targets};
    return vkCreateGraphicsPipelines(radv->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

static VkResult create_pipeline(const struct radv *radv, const struct bench_pipeline *pipeline,
                                const struct setup *setup, VkPipelineCreateFlags flags,
                                VkPipeline *handle)
{
    VkGraphicsPipelineCreateInfo graphics = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .flags = flags, .stageCount = pipeline->count,
                                             .pStages = setup->stages, .layout = setup->layout};
    VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .flags = flags, .stage = setup->stages[0],
                                           .layout = setup->layout};
    if (pipeline->count > 1)
        return create_graphics(radv, pipeline->stages[0].kernel, graphics, handle);
    return vkCreateComputePipelines(radv->device, VK_NULL_HANDLE, 1, &compute, NULL, handle);
}

static void read_statistics(const struct radv *radv, const VkPipelineExecutableInfoKHR *executable,
                            struct figures *figures)
{
    VkPipelineExecutableStatisticKHR records[MAX_RECORDS];
    uint32_t count = MAX_RECORDS;
    for (uint32_t i = 0; i < count; i++)
        records[i] =
            (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    ENTRY_POINT(radv, vkGetPipelineExecutableStatisticsKHR)(radv->device, executable, &count,
                                                            records);
    for (uint32_t i = 0; i < count; i++) {
        if (!strcmp(records[i].name, "Instructions"))
            figures->instructions = (uint32_t)records[i].value.u64;
        else if (!strcmp(records[i].name, "VGPRs"))
            figures->vgprs = (uint32_t)records[i].value.u64;
    }
}

/* The last of RADV's representations is the assembly. */
static void read_listing(const struct radv *radv, const VkPipelineExecutableInfoKHR *executable,
                         struct text *listing)
{
    enum { REPRESENTATIONS = 3, ROOM = 1 << 22 };
    VkPipelineExecutableInternalRepresentationKHR records[REPRESENTATIONS];
    uint32_t count = REPRESENTATIONS;
    for (uint32_t i = 0; i < count; i++)
        records[i] = (VkPipelineExecutableInternalRepresentationKHR){
            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR, .dataSize = ROOM - 1,
            .pData = arena_alloc(listing->arena, ROOM)};
    ENTRY_POINT(radv, vkGetPipelineExecutableInternalRepresentationsKHR)(radv->device, executable,
                                                                         &count, records);
    text_append(listing, count ? records[count - 1].pData : "");
}

bool radv_compile(const struct radv *radv, const struct bench_pipeline *pipeline,
                  struct figures *figures, struct text *listing, struct error *error)
{
    VkPipelineCreateFlags capture = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (listing)
        capture |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    struct setup setup = create_setup(radv, pipeline);
    VkPipeline timed = VK_NULL_HANDLE, examined = VK_NULL_HANDLE;
    double start = cpu_seconds();
    VkResult result = create_pipeline(radv, pipeline, &setup, 0, &timed);
    figures->seconds = cpu_seconds() - start;
    if (result == VK_SUCCESS) /* apart, since gathering statistics takes time */
        result = create_pipeline(radv, pipeline, &setup, capture, &examined);
    if (result == VK_SUCCESS) {
        VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                  NULL, examined, pipeline->measured};
        read_statistics(radv, &executable, figures);
        if (listing)
            read_listing(radv, &executable, listing);
    }
    vkDestroyPipeline(radv->device, timed, NULL);
    vkDestroyPipeline(radv->device, examined, NULL);
    destroy_setup(radv, &setup);
    return succeeded(result, "compile the pipeline", error);
}
