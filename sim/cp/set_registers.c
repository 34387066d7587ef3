/* The packets that set registers, and the values that registers have before them. */
#include <inttypes.h>

#include "sim/cp/processor.h"

enum { WHOLE_SCREEN = 0x40004000, REGISTER_OFFSET = UINT16_MAX };

/* The context registers that CLEAR_STATE does not zero, each with its whole row (Linux,
 * clearstate_*.h; Mesa, ac_shadowed_regs.c). */
static const struct {
    enum register_id row;
    uint32_t value;
} clear_values[] = {
    {REG_PA_SC_SCREEN_SCISSOR_BR, WHOLE_SCREEN},
    {REG_PA_SC_WINDOW_SCISSOR_TL, (uint32_t)PA_SC_WINDOW_SCISSOR_TL_WINDOW_OFFSET_DISABLE},
    {REG_PA_SC_WINDOW_SCISSOR_BR, WHOLE_SCREEN},
    {REG_PA_SC_GENERIC_SCISSOR_TL, (uint32_t)PA_SC_GENERIC_SCISSOR_TL_WINDOW_OFFSET_DISABLE},
    {REG_PA_SC_GENERIC_SCISSOR_BR, WHOLE_SCREEN},
    {REG_PA_SC_VPORT_SCISSOR_TL, (uint32_t)PA_SC_VPORT_SCISSOR_TL_WINDOW_OFFSET_DISABLE},
    {REG_PA_SC_VPORT_SCISSOR_BR, WHOLE_SCREEN},
    {REG_PA_SC_CLIPRECT_RULE, 0xffff},
    {REG_PA_SC_CLIPRECT_BR, WHOLE_SCREEN},
    {REG_PA_SC_EDGERULE, 0xaa99aaaa},
    {REG_PA_SC_VPORT_ZMAX, FLOAT_ONE_BITS},
    {REG_PA_SC_LINE_CNTL, PA_SC_LINE_CNTL_DX10_DIAMOND_TEST_ENA},
    {REG_PA_SC_AA_MASK, UINT32_MAX},
    {REG_PA_SU_SC_MODE_CNTL, PA_SU_SC_MODE_CNTL_FACE},
    {REG_PA_SU_VTX_CNTL, 0x5},
    {REG_PA_CL_CLIP_CNTL, PA_CL_CLIP_CNTL_CLIP_DISABLE | PA_CL_CLIP_CNTL_DX_CLIP_SPACE_DEF},
    {REG_PA_CL_GB_VERT_CLIP_ADJ, FLOAT_ONE_BITS},
    {REG_PA_CL_GB_VERT_DISC_ADJ, FLOAT_ONE_BITS},
    {REG_PA_CL_GB_HORZ_CLIP_ADJ, FLOAT_ONE_BITS},
    {REG_PA_CL_GB_HORZ_DISC_ADJ, FLOAT_ONE_BITS},
    {REG_CB_TARGET_MASK, UINT32_MAX},
    {REG_CB_SHADER_MASK, UINT32_MAX},
    {REG_DB_STENCILREFMASK, 0x1000000},
    {REG_SPI_PS_IN_CONTROL, 2},
    {REG_VGT_MAX_VTX_INDX, UINT32_MAX},
};

static void clear_state(struct ring *ring)
{
    uint32_t *values = ring->registers.values;

    for (uint32_t address = CONTEXT_SPACE; address < CONTEXT_SPACE_END; address += 4)
        values[register_map_find(&ring->map, address)] = 0;
    for (size_t i = 0; i < COUNT_OF(clear_values); i++) {
        const enum register_id row = clear_values[i].row;
        for (uint32_t n = 0; n < register_info(row)->count; n++)
            values[row + n] = clear_values[i].value;
    }
}

void ring_reset_registers(struct ring *ring)
{
    clear_state(ring);
    ring->registers.values[REG_COMPUTE_PIPELINESTAT_ENABLE] = 1;
}

static bool refuse_register(struct ring *ring, uint64_t address)
{
    return ring_fail(ring, STATUS_UNSUPPORTED, "register 0x%05" PRIx64 " is not supported on %s",
                     address, ring->gpu->options.target.name);
}

/* gfx9's common registers write the user data of every graphics stage (Mesa, si_descriptors.c). */
static void broadcast_user_data(uint32_t *values, uint32_t n, uint32_t value)
{
    static const enum register_id rows[] = {
        REG_SPI_SHADER_USER_DATA_PS, REG_SPI_SHADER_USER_DATA_VS, REG_SPI_SHADER_USER_DATA_ES,
        REG_SPI_SHADER_USER_DATA_LS};

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        values[rows[i] + n] = value;
}

/* Zero is what a register that we do not know is taken to hold already. */
bool ring_set_register(struct ring *ring, uint64_t address, uint32_t value)
{
    const enum register_id id = register_map_find(&ring->map, address);

    if (!id)
        return !value || refuse_register(ring, address);
    ring->registers.values[id] = value;
    if (id >= REG_SPI_SHADER_USER_DATA_COMMON && id <= REG_SPI_SHADER_USER_DATA_COMMON_LAST)
        broadcast_user_data(ring->registers.values, id - REG_SPI_SHADER_USER_DATA_COMMON, value);
    if (id >= REG_VGT_STRMOUT_BUFFER_OFFSET && id <= REG_VGT_STRMOUT_BUFFER_OFFSET_LAST)
        ring->gpu->queries.stream_out.offsets[id - REG_VGT_STRMOUT_BUFFER_OFFSET] = value;
    return true;
}

bool ring_get_register(struct ring *ring, uint64_t address, uint32_t *value)
{
    const enum register_id id = register_map_find(&ring->map, address);

    *value = ring->registers.values[id];
    return id || refuse_register(ring, address);
}

static bool set_registers(struct ring *ring, struct register_run run)
{
    for (uint32_t i = 0; i < run.count; i++) {
        if (!ring_set_register(ring, run.address + 4 * i, run.values[i]))
            return false;
    }
    return true;
}

static bool load_registers(struct ring *ring, uint32_t space)
{
    const uint64_t source = packet_address_at(&ring->packet, 0);
    const uint32_t first = space + 4 * (ring->packet.body[2] & REGISTER_OFFSET);
    const uint32_t count = ring->packet.body[3] % MAX_PACKET_DWORDS;

    if (source % 4 || ring->packet.body[2] >> 31)
        return ring_fail(ring, STATUS_UNSUPPORTED, "only a plain list at an address is supported");
    return ring_read(ring, source, ring->body, 4 * (uint64_t)count) &&
           set_registers(ring, (struct register_run){first, count, ring->body});
}

static bool modify_register(struct ring *ring)
{
    const uint32_t *body = ring->packet.body;
    const uint32_t address = CONTEXT_SPACE + 4 * (body[0] & REGISTER_OFFSET);
    uint32_t value;

    return ring_get_register(ring, address, &value) &&
           ring_set_register(ring, address, (value & ~body[1]) | (body[2] & body[1]));
}

enum packet_result execute_register_packet(struct ring *ring)
{
    const struct register_run run = packet_registers(&ring->packet);

    switch (ring->packet.kind) {
    case PM4_CONTEXT_REG_RMW:
        return modify_register(ring);
    case PM4_LOAD_CONTEXT_REG_INDEX:
        return load_registers(ring, CONTEXT_SPACE);
    case PM4_LOAD_SH_REG_INDEX:
        return load_registers(ring, SH_SPACE);
    case PM4_CLEAR_STATE:
        clear_state(ring);
        return PACKET_DONE;
    case PM4_CONTEXT_CONTROL:
        return !(ring->packet.body[1] & CONTEXT_CONTROL_SHADOW_ENABLES) ||
               ring_fail(ring, STATUS_UNSUPPORTED, "shadowing registers is not supported");
    default:
        return run.count ? set_registers(ring, run) : PACKET_NOT_MINE;
    }
}
