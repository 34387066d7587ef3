/* The INFO ioctl: what the card is, and what it holds. */
#include <string.h>

#include "frontend/drm/node.h"

enum {
    MIB = 1 << 20,
    VISIBLE_VRAM_BYTES = 256 * MIB,
    TIMESTAMP_KHZ = 100000,
    MAX_IBS = 192,
    INFO_MAX_IBS = 0x22, /* newer than Debian 12's header */
    MAX_REGISTERS_READ = 128,
};

/* In dwords. */
enum {
    MC_ARB_RAMCFG = 0x9d8,
    CC_RB_BACKEND_DISABLE = 0x263d,
    GB_ADDR_CONFIG = 0x263e,
    GB_TILE_MODE0 = 0x2644,
    GB_MACROTILE_MODE0 = 0x2664,
    PA_SC_RASTER_CONFIG = 0xa0d4,
};

/* Members that are newer than ours read as zeros. */
static int answer(const struct drm_amdgpu_info *request, const void *data, size_t size)
{
    memset(USER(void, request->return_pointer), 0, request->return_size);
    memcpy(USER(void, request->return_pointer), data, MIN(size, request->return_size));
    return 0;
}

#define ANSWER(request, type, ...) answer(request, &(type){__VA_ARGS__}, sizeof(type))

/* A small `cus=` leaves no shader array empty, because drivers divide by their sizes. */
static void describe_compute_units(struct drm_amdgpu_info_device *device)
{
    const uint32_t cus = node.target->cus;
    const uint32_t engines = MIN(node.target->shader_engines, 1U << highest_bit(cus));
    const uint32_t per_engine = MIN(node.card->arrays_per_engine, cus / engines);
    const uint32_t arrays = engines * per_engine;

    device->num_shader_engines = engines;
    device->num_shader_arrays_per_engine = per_engine;
    device->num_cu_per_sh = divide_up(cus, arrays);
    device->cu_active_number = cus;
    for (uint32_t i = 0; i < arrays; i++) {
        const uint32_t count = cus / arrays + (i < cus % arrays);
        device->cu_bitmap[i % engines][i / engines] = low_mask(MIN(count, 32));
    }
}

static int answer_device(const struct drm_amdgpu_info *request)
{
    const struct target *target = node.target;
    const struct card *card = node.card;
    static const uint32_t vram_types[] = {[DRAM_DDR] = AMDGPU_VRAM_TYPE_DDR4,
                                          [DRAM_GDDR5] = AMDGPU_VRAM_TYPE_GDDR5,
                                          [DRAM_HBM] = AMDGPU_VRAM_TYPE_HBM,
                                          [DRAM_HBM2] = AMDGPU_VRAM_TYPE_HBM};
    const uint64_t transfers_per_clock = target->dram == DRAM_GDDR5 ? 4 : 2;
    struct drm_amdgpu_info_device device = {
        .device_id = card->pci.device,
        .external_rev = card->external_revision,
        .pci_rev = card->pci.revision,
        .family = card->family,
        .gpu_counter_freq = TIMESTAMP_KHZ,
        .max_engine_clock = target->mhz * UINT64_C(1000),
        .max_memory_clock =
            target->mem_gbps * UINT64_C(8000000) / (card->bus_bits * transfers_per_clock),
        .enabled_rb_pipes_mask = low_mask(target->render_backends),
        .num_rb_pipes = target->render_backends,
        .num_hw_gfx_contexts = 8,
        .virtual_address_offset = vm_low_range().start,
        .virtual_address_max = vm_low_range().end,
        .high_va_offset = vm_high_range().start,
        .high_va_max = vm_high_range().end,
        .virtual_address_alignment = PAGE_BYTES,
        .pte_fragment_size = 2 * MIB,
        .gart_page_size = PAGE_BYTES,
        .vram_type = vram_types[target->dram],
        .vram_bit_width = card->bus_bits,
        .gc_double_offchip_lds_buf = target->gfx >= GFX7,
        .wave_front_size = WAVE_LANES,
        .num_shader_visible_vgprs = 256,
        .num_tcc_blocks = target->l2_slices,
        .max_gs_waves_per_vgt = 32,
    };

    describe_compute_units(&device);
    return answer(request, &device, sizeof device);
}

static int answer_engine(const struct drm_amdgpu_info *request)
{
    const uint32_t kind = request->query_hw_ip.type;
    const bool is_sdma = kind == AMDGPU_HW_IP_DMA;

    if (!card_queue_count(kind))
        return ANSWER(request, struct drm_amdgpu_info_hw_ip, 0);
    return ANSWER(request, struct drm_amdgpu_info_hw_ip,
                  .hw_ip_version_major = is_sdma ? 4 : 6 + node.target->gfx - GFX6,
                  .ib_start_alignment = is_sdma ? 256 : 32, .ib_size_alignment = is_sdma ? 4 : 32,
                  .available_rings = low_mask(card_queue_count(kind)));
}

/* Drivers choose their packets by these. They are Pitcairn's, Bonaire's, Polaris10's and Vega10's
 * in Mesa's amdgpu_devices.c. */
static int answer_firmware(const struct drm_amdgpu_info *request)
{
    static const struct {
        uint32_t me, pfp, mec, feature;
    } versions[GFX_LEVEL_COUNT] = {
        {145, 84, 0, 29}, {187, 229, 421, 29}, {167, 254, 730, 49}, {166, 194, 33236, 53}};
    const __typeof__(*versions) *own = &versions[node.target->gfx];
    const uint32_t type = request->query_fw.fw_type;
    const uint32_t version = type == AMDGPU_INFO_FW_GFX_ME    ? own->me
                             : type == AMDGPU_INFO_FW_GFX_PFP ? own->pfp
                             : type == AMDGPU_INFO_FW_GFX_MEC ? own->mec
                                                              : 0;

    return ANSWER(request, struct drm_amdgpu_info_firmware, version, version ? own->feature : 0);
}

static bool read_register(uint32_t offset, uint32_t *value)
{
    const struct tile_config *tiling = &node.target->tiling;

    if (offset == GB_ADDR_CONFIG)
        *value = tiling->addr_config;
    else if (offset - GB_TILE_MODE0 < TILE_MODE_COUNT)
        *value = tiling->tile_modes[offset - GB_TILE_MODE0];
    else if (offset - GB_MACROTILE_MODE0 < MACRO_TILE_MODE_COUNT)
        *value = tiling->macro_tile_modes[offset - GB_MACROTILE_MODE0];
    else if (offset - PA_SC_RASTER_CONFIG < COUNT_OF(node.card->raster_config))
        *value = node.card->raster_config[offset - PA_SC_RASTER_CONFIG];
    else if (offset == MC_ARB_RAMCFG)
        *value = node.card->ram_config;
    else if (offset == CC_RB_BACKEND_DISABLE)
        *value = 0;
    else
        return false;
    return true;
}

static int answer_registers(const struct drm_amdgpu_info *request)
{
    const uint32_t first = request->read_mmr_reg.dword_offset, count = request->read_mmr_reg.count;
    uint32_t values[MAX_REGISTERS_READ];

    if (count > MAX_REGISTERS_READ)
        return -EINVAL;
    for (uint32_t i = 0; i < count; i++)
        if (!read_register(first + i, &values[i]))
            return node_refuse("reading the register at 0x%x", 4 * (first + i));
    return answer(request, values, count * sizeof *values);
}

static struct drm_amdgpu_heap_info describe_heap(uint64_t size, uint64_t usage)
{
    return (struct drm_amdgpu_heap_info){size, size, MIN(usage, size), size / 4 * 3};
}

static int answer_sensor(const struct drm_amdgpu_info *request)
{
    if (request->sensor_info.type == AMDGPU_INFO_SENSOR_GFX_SCLK)
        return ANSWER(request, uint32_t, node.target->mhz);
    return -ENOENT; /* as with power management turned off */
}

int serve_info(struct client *client, struct drm_amdgpu_info *request)
{
    const uint64_t vram = card_heap_size(HEAP_VRAM), gtt = card_heap_size(HEAP_GTT);
    const uint64_t *usage = node.heap_usage;

    (void)client;
    if (!request->return_size || !request->return_pointer)
        return -EINVAL;
    descriptors_release_closed();
    switch (request->query) {
    case AMDGPU_INFO_ACCEL_WORKING:
        return ANSWER(request, uint32_t, true);
    case AMDGPU_INFO_DEV_INFO:
        return answer_device(request);
    case AMDGPU_INFO_HW_IP_INFO:
        return answer_engine(request);
    case AMDGPU_INFO_HW_IP_COUNT:
        return ANSWER(request, uint32_t, card_queue_count(request->query_hw_ip.type) > 0);
    case INFO_MAX_IBS:
        return answer(request, (uint32_t[ENGINE_KINDS]){MAX_IBS, MAX_IBS, MAX_IBS},
                      ENGINE_KINDS * sizeof(uint32_t));
    case AMDGPU_INFO_FW_VERSION:
        return answer_firmware(request);
    case AMDGPU_INFO_READ_MMR_REG:
        return answer_registers(request);
    case AMDGPU_INFO_TIMESTAMP:
        return ANSWER(request, uint64_t, gpu_timestamp(node.gpu));
    case AMDGPU_INFO_SENSOR:
        return answer_sensor(request);
    case AMDGPU_INFO_MEMORY:
        return ANSWER(request, struct drm_amdgpu_memory_info, describe_heap(vram, usage[HEAP_VRAM]),
                      describe_heap(VISIBLE_VRAM_BYTES, 0), describe_heap(gtt, usage[HEAP_GTT]));
    case AMDGPU_INFO_VRAM_GTT:
        return ANSWER(request, struct drm_amdgpu_info_vram_gtt, vram, VISIBLE_VRAM_BYTES, gtt);
    case AMDGPU_INFO_VRAM_USAGE:
        return ANSWER(request, uint64_t, usage[HEAP_VRAM]);
    case AMDGPU_INFO_GTT_USAGE:
        return ANSWER(request, uint64_t, usage[HEAP_GTT]);
    case AMDGPU_INFO_GDS_CONFIG:
        return ANSWER(request, struct drm_amdgpu_info_gds, .compute_partition_size = GDS_BYTES,
                      .gds_total_size = GDS_BYTES);
    case AMDGPU_INFO_VRAM_LOST_COUNTER:
        return ANSWER(request, uint32_t, node.resets);
    /* No buffer is ever moved, and there is no video engine and no error correction. */
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_NUM_BYTES_MOVED:
    case AMDGPU_INFO_NUM_EVICTIONS:
    case AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS:
    case AMDGPU_INFO_VIDEO_CAPS:
    case AMDGPU_INFO_RAS_ENABLED_FEATURES:
        return ANSWER(request, uint64_t, 0);
    default:
        return node_refuse("AMDGPU_INFO query 0x%x", request->query);
    }
}
