// Makes strip kernels quick for PoCL to compile. It copies a kernel's code into three entry points,
// and so optimises and assembles it three times. Where the host defines OUTLINED, each KERNEL is
// therefore an ordinary function, which is compiled once. src/gpu/outline.c renames it with BODY_OF
// and adds a real kernel that calls it. A strip kernel's work-group is one work-item, so its local
// memory can be private and its barriers can go.
#if OUTLINED

// PoCL inlines every function that asks for its place in the launch, so a body is told its place.
struct work_item {
    uint place[2], count[2];
};

#define KERNEL static __attribute__((noinline)) BODY_TARGET void
#define BODY_OF(name, ...) name##_body(struct work_item this_item, __VA_ARGS__)
#define CALL_BODY(name, ...) name##_body(find_work_item(), __VA_ARGS__)

INLINE struct work_item find_work_item(void)
{
    const struct work_item item = {{get_group_id(0), get_group_id(1)},
                                   {get_num_groups(0), get_num_groups(1)}};
    return item;
}

// Outside a body `this_item` is only this number, and PoCL is asked after all. A kernel whose
// helpers do that is still right, but is compiled three times.
enum { this_item };

INLINE __attribute__((overloadable)) struct work_item work_item_of(int none)
{
    return find_work_item();
}

INLINE __attribute__((overloadable)) struct work_item work_item_of(struct work_item item)
{
    return item;
}

#define get_group_id(axis) ((size_t)work_item_of(this_item).place[axis])
#define get_num_groups(axis) ((size_t)work_item_of(this_item).count[axis])
#define get_global_id get_group_id
#define get_global_size get_num_groups
#define get_local_id(axis) ((size_t)0)
#define get_local_size(axis) ((size_t)1)

#define local private
#undef barrier
#define barrier(flags) (void)0

// OpenCL has no atomic functions for private memory, which needs none. These take either memory.
// They have names of their own, because an overload of a built-in function can hide the others.
#define ANY_ATOMIC(name, type, result)                                                             \
    INLINE __attribute__((overloadable)) type any_##name(private type *word, type value)           \
    {                                                                                              \
        const type old = *word;                                                                    \
        *word = (result);                                                                          \
        return old;                                                                                \
    }                                                                                              \
    INLINE __attribute__((overloadable)) type any_##name(volatile global type *word, type value)   \
    {                                                                                              \
        return name(word, value);                                                                  \
    }
#define ANY_ATOMICS(type)                                                                          \
    ANY_ATOMIC(atomic_add, type, old + value)                                                      \
    ANY_ATOMIC(atomic_or, type, old | value)                                                       \
    ANY_ATOMIC(atomic_min, type, value < old ? value : old)                                        \
    ANY_ATOMIC(atomic_max, type, value > old ? value : old)

ANY_ATOMICS(int)
ANY_ATOMICS(uint)

#undef atomic_add
#undef atomic_or
#undef atomic_min
#undef atomic_max
#undef atomic_inc
#define atomic_add any_atomic_add
#define atomic_or any_atomic_or
#define atomic_min any_atomic_min
#define atomic_max any_atomic_max
#define atomic_inc(word) any_atomic_add(word, 1)

#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void
#endif
