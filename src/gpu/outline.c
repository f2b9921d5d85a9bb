// Writes the kernels that call an outlined program's functions. cl/arch/pocl.cl says why.
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

// A plan does not know whether a kernel reads an image or writes it, so it cannot declare one.
bool gpu_outlines(const struct gpu_plan *plan, const struct gpu_style *style)
{
    const struct gpu_candidate *chosen = &plan->gpu->chosen;
    return strcmp(chosen->platform_name, "Portable Computing Language") == 0 &&
           chosen->traits.cpu && !style->tile && !gpu_uses_images(plan);
}

static bool is_first_launch(const struct gpu_plan *plan, const struct gpu_program *program,
                            const struct gpu_step *step)
{
    if (step->program != program) {
        return false;
    }
    const struct gpu_step *first = plan->steps;
    while (first->program != program || strcmp(first->kernel_name, step->kernel_name) != 0) {
        first = first->next;
    }
    return first == step;
}

// The call converts each to the type that the function declares.
static const char *type_of(const struct gpu_argument *argument)
{
    if (argument->kind == GPU_ARGUMENT_MEMORY || argument->kind == GPU_ARGUMENT_RESULTS) {
        return "global void *";
    }
    if (argument->kind == GPU_ARGUMENT_REAL) {
        return "float ";
    }
    return "int ";
}

static void write_kernel(FILE *out, const struct gpu_step *step)
{
    fprintf(out, "#undef %s\nkernel void %s(", step->kernel_name, step->kernel_name);
    for (size_t i = 0; i < step->argument_count; i++) {
        fprintf(out, "%s%sa%zu", i ? ", " : "", type_of(&step->arguments[i]), i);
    }
    fprintf(out, ")\n{\n    CALL_BODY(%s", step->kernel_name);
    for (size_t i = 0; i < step->argument_count; i++) {
        fprintf(out, ", a%zu", i);
    }
    fputs(");\n}\n", out);
}

char *gpu_outline(const struct gpu_plan *plan, const struct gpu_program *program,
                  const char *source)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return NULL;
    }
    for (const struct gpu_step *step = plan->steps; step; step = step->next) {
        if (is_first_launch(plan, program, step)) {
            fprintf(out, "#define %s(...) BODY_OF(%s, __VA_ARGS__)\n", step->kernel_name,
                    step->kernel_name);
        }
    }
    fputs(source, out);
    for (const struct gpu_step *step = plan->steps; step; step = step->next) {
        if (is_first_launch(plan, program, step)) {
            write_kernel(out, step);
        }
    }
    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
