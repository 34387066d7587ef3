/* Lines, functions and variables from DWARF, through libdw. What cannot be read is left out, for
 * the code runs without it. */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "isa/inst.h"
#include "isa/object/object.h"
#include "util/bits.h"

/* DWARF's register numbers (LLVM's AMDGPUUsage). */
enum {
    FIRST_SGPR = 32,
    LOW_SGPRS = 64,
    FIRST_HIGH_SGPR = 1088,
    HIGH_SGPRS = 42,
    FIRST_VGPR = 2560
};
enum { MAX_DEPTH = 64, MAX_VARIABLE_BYTES = 4096, MAX_RANGES = 1 << 16 };

struct scope {
    Dwarf_Die die; /* the innermost that has addresses */
    struct variable_piece frame;
    uint32_t call_line, depth;
};

struct dwarf_reader {
    struct arena *arena;
    struct program *program;
    Dwarf_Files *files; /* of the unit */
};

static uint64_t attribute_number(Dwarf_Die *die, uint32_t name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           !dwarf_peel_type(type, type);
}

static struct variable_piece in_register(uint64_t number)
{
    if (number - FIRST_SGPR < LOW_SGPRS)
        return (struct variable_piece){PIECE_SGPR, number - FIRST_SGPR};
    if (number - FIRST_HIGH_SGPR < HIGH_SGPRS)
        return (struct variable_piece){PIECE_SGPR, number - FIRST_HIGH_SGPR + LOW_SGPRS};
    if (number - FIRST_VGPR < VGPR_HARDWARE_COUNT)
        return (struct variable_piece){PIECE_VGPR, number - FIRST_VGPR};
    return (struct variable_piece){PIECE_UNKNOWN};
}

/* Clang ends every location with its address space, as "lit, swap, xderef", even where the variable
 * is in a register or a constant. So those name the value itself. */
static struct variable_piece read_piece(const Dwarf_Op *ops, size_t count,
                                        struct variable_piece frame)
{
    const bool is_computed = count && ops[count - 1].atom == DW_OP_stack_value;

    count -= is_computed;
    const bool has_space =
        count > 3 && ops[count - 1].atom == DW_OP_xderef && ops[count - 2].atom == DW_OP_swap;
    if (count - (has_space ? 3 : 0) != 1)
        return (struct variable_piece){PIECE_UNKNOWN};
    if (ops->atom == DW_OP_regx ||
        (ops->atom == DW_OP_bregx && !ops->number2 && (has_space || is_computed)))
        return in_register(ops->number);
    if (ops->atom == DW_OP_fbreg && !is_computed)
        return (struct variable_piece){
            PIECE_PRIVATE, frame.kind == PIECE_SGPR ? frame.index : NO_FRAME_SGPR, ops->number};
    if (ops->atom >= DW_OP_lit0 && ops->atom <= DW_OP_lit31)
        return (struct variable_piece){PIECE_CONSTANT, .number = ops->atom - DW_OP_lit0};
    if (ops->atom == DW_OP_constu || ops->atom == DW_OP_consts)
        return (struct variable_piece){PIECE_CONSTANT, .number = ops->number};
    return (struct variable_piece){PIECE_UNKNOWN};
}

static void read_pieces(struct arena *arena, const Dwarf_Op *ops, size_t count,
                        struct variable_piece frame, struct source_variable *variable)
{
    for (size_t first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && ops[end].atom != DW_OP_piece;)
            end++;
        struct variable_piece piece = read_piece(ops + first, end - first, frame);
        piece.size = end < count ? MIN(ops[end].number, variable->size) : variable->size;
        array_push(arena, &variable->pieces, piece);
    }
}

/* An array or a vector is shown as its elements, and a struct as dwords. */
static void describe_type(Dwarf_Die *die, struct source_variable *variable)
{
    Dwarf_Die type;
    Dwarf_Word size = 0;

    if (!type_of(die, &type) || dwarf_aggregate_size(&type, &size))
        return;
    variable->size = MIN(size, MAX_VARIABLE_BYTES);
    for (uint32_t depth = 0; depth < MAX_DEPTH && dwarf_tag(&type) == DW_TAG_array_type; depth++) {
        Dwarf_Die array = type;
        if (!type_of(&array, &type) || dwarf_aggregate_size(&type, &size))
            return;
    }
    const uint64_t encoding = attribute_number(&type, DW_AT_encoding);
    const bool is_scalar =
        size && size <= sizeof(uint64_t) && dwarf_tag(&type) != DW_TAG_structure_type;
    variable->element_size = is_scalar                           ? size
                             : variable->size % sizeof(uint32_t) ? 1
                                                                 : sizeof(uint32_t);
    variable->format = !is_scalar || !encoding                                       ? 'x'
                       : encoding == DW_ATE_float                                    ? 'f'
                       : encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? 'd'
                                                                                     : 'u';
}

/* One entry with no pieces covers its whole scope, and later ones the ranges where it has a place.
 */
static void read_variable(const struct dwarf_reader *reader, Dwarf_Die *die, struct scope scope)
{
    const char *name = dwarf_diename(die);
    struct source_variable variable = {name ? arena_strdup(reader->arena, name) : NULL};
    Dwarf_Attribute location;
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;

    describe_type(die, &variable);
    if (!name || !variable.element_size)
        return;
    const bool has_location = dwarf_attr(die, DW_AT_location, &location);
    const bool is_fixed = has_location && dwarf_whatform(&location) == DW_FORM_exprloc;
    struct source_variable whole = variable;
    if (is_fixed && !dwarf_getlocation(&location, &ops, &count))
        read_pieces(reader->arena, ops, count, scope.frame, &whole);
    if (dwarf_hasattr(die, DW_AT_const_value))
        array_push(reader->arena, &whole.pieces,
                   (struct variable_piece){PIECE_CONSTANT, 0,
                                           attribute_number(die, DW_AT_const_value), whole.size});
    for (ptrdiff_t at = 0, n = 0;
         n < MAX_RANGES && (at = dwarf_ranges(&scope.die, at, &base, &whole.start, &whole.end)) > 0;
         n++)
        array_push(reader->arena, &reader->program->variables, whole);
    for (ptrdiff_t at = 0, n = 0;
         has_location && !is_fixed && n < MAX_RANGES &&
         (at = dwarf_getlocations(&location, at, &base, &start, &end, &ops, &count)) > 0;
         n++) {
        struct source_variable part = variable;
        part.start = start;
        part.end = end;
        read_pieces(reader->arena, ops, count, scope.frame, &part);
        array_push(reader->arena, &reader->program->variables, part);
    }
}

/* The same file is spelt with and without "./". */
static const char *plain_path(const char *path)
{
    while (path && !strncmp(path, "./", 2))
        path += 2;
    return path;
}

static bool is_main_file(const struct program *program, const char *path)
{
    return path && !strcmp(plain_path(path), program->source_path);
}

static void read_function(const struct dwarf_reader *reader, Dwarf_Die *die, struct scope *scope)
{
    const char *name = dwarf_diename(die);
    struct source_function function = {arena_strdup(reader->arena, name ? name : "?")};
    Dwarf_Attribute attribute;
    Dwarf_Addr base, *entries = NULL;
    Dwarf_Op *ops;
    size_t count;

    if (dwarf_attr(die, DW_AT_frame_base, &attribute) &&
        !dwarf_getlocation(&attribute, &ops, &count) && count == 1)
        scope->frame = in_register(ops->number);
    if (dwarf_hasattr(die, DW_AT_call_line) &&
        is_main_file(
            reader->program,
            dwarf_filesrc(reader->files, attribute_number(die, DW_AT_call_file), NULL, NULL)))
        scope->call_line = attribute_number(die, DW_AT_call_line);
    function.call_line = scope->call_line;
    for (ptrdiff_t at = 0, n = 0;
         n < MAX_RANGES && (at = dwarf_ranges(die, at, &base, &function.start, &function.end)) > 0;
         n++) {
        if (!n)
            function.entry =
                dwarf_tag(die) == DW_TAG_subprogram && dwarf_entry_breakpoints(die, &entries) > 0
                    ? *entries
                    : function.start;
        array_push(reader->arena, &reader->program->functions, function);
    }
    free(entries);
}

static void read_children(const struct dwarf_reader *reader, Dwarf_Die *parent, struct scope outer)
{
    Dwarf_Die die;

    for (int status = dwarf_child(parent, &die); !status && outer.depth < MAX_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        struct scope scope = outer;
        scope.depth++;
        if (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges))
            scope.die = die;
        else if (tag == DW_TAG_subprogram)
            continue; /* a declaration, or the pattern of inlined copies */
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            read_function(reader, &die, &scope);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            read_variable(reader, &die, scope);
        else if (tag != DW_TAG_subroutine_type && tag != DW_TAG_structure_type)
            read_children(reader, &die, scope);
    }
}

/* The file that the unit is named after or, if it came from a stream, that of its last function. */
static const char *main_file(Dwarf_Die *unit, Dwarf_Lines *lines, size_t count)
{
    const char *name = dwarf_diename(unit), *found = NULL;

    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        const char *path = dwarf_linesrc(line, NULL, NULL);
        bool ends_prologue = false;
        if (path && name && !strcmp(basename(path), basename(name)))
            return path;
        dwarf_lineprologueend(line, &ends_prologue);
        found = path && (!found || ends_prologue) ? path : found;
    }
    return found;
}

static void read_lines(const struct dwarf_reader *reader, Dwarf_Lines *lines, size_t count)
{
    struct program *program = reader->program;
    const char *other = "";

    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        const char *path = plain_path(dwarf_linesrc(line, NULL, NULL));
        struct source_line row = {0};
        bool is_end = false;
        int number = 0;
        dwarf_lineaddr(line, &row.offset);
        dwarf_lineno(line, &number);
        dwarf_lineendsequence(line, &is_end);
        row.line = is_end || !path ? 0 : (uint32_t)number;
        if (row.line && !is_main_file(program, path))
            row.path = other = strcmp(other, path) ? arena_strdup(reader->arena, path) : other;
        array_push(reader->arena, &program->lines, row);
    }
}

/* Of the rows at one offset only the last counts, but the end of a function never hides a line. */
static void sort_lines(struct program *program)
{
    struct source_line *rows = program->lines.items;
    uint32_t kept = 0;

    for (uint32_t i = 0; i < program->lines.count; i++) {
        const struct source_line row = rows[i];
        uint32_t place = kept;
        while (place && rows[place - 1].offset > row.offset) /* only among several units */
            place--;
        if (place && rows[place - 1].offset == row.offset) {
            rows[place - 1] = row.line ? row : rows[place - 1];
            continue;
        }
        memmove(rows + place + 1, rows + place, (kept++ - place) * sizeof row);
        rows[place] = row;
    }
    program->lines.count = kept;
}

void object_read_dwarf(struct object *object, struct Elf *elf)
{
    struct dwarf_reader reader = {object->arena, object->program};
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;

    while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
        Dwarf_Lines *lines;
        size_t count;
        if (dwarf_getsrclines(&die, &lines, &count) ||
            dwarf_getsrcfiles(&die, &reader.files, NULL) || !main_file(&die, lines, count))
            continue;
        if (!reader.program->source_path)
            reader.program->source_path =
                arena_strdup(reader.arena, plain_path(main_file(&die, lines, count)));
        read_lines(&reader, lines, count);
        read_children(&reader, &die, (struct scope){die});
    }
    sort_lines(reader.program);
    dwarf_end(dwarf);
}
