// Products of pairs with AVX2 alone. Each takes two instructions, which leaves the processor no
// room for any that are needless. The loop is in assembly because g++ adds moves and spills that
// cost it a tenth.
//
// ymm0 to ymm5 hold the sums of the first vector of columns, and ymm6 to ymm11 those of the second.
// ymm12 and ymm13 hold their weights.

// clang-format off
#define HORNBEAM_ROW(row, address, second)                  \
  ".if %c[rows] > " #row "\n"                               \
  "vpbroadcastd 4*\\step" address ", %%ymm15\n"             \
  ".if %c[vectors] == 2\n"                                  \
  "vpmaddwd %%ymm13, %%ymm15, %%ymm14\n"                    \
  "vpaddd %%ymm14, %%ymm" #second ", %%ymm" #second "\n"    \
  ".endif\n"                                                \
  "vpmaddwd %%ymm12, %%ymm15, %%ymm15\n"                    \
  "vpaddd %%ymm15, %%ymm" #row ", %%ymm" #row "\n"          \
  ".endif\n"

#define HORNBEAM_EACH_SUM(instruction)                      \
  ".irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction "\n.endr\n"

/// Has the members of OneInstruction.
struct MultiplyThenAdd {
  static constexpr std::size_t rows = 6;
  static constexpr std::size_t vectors = 2;
  static constexpr std::size_t steps = 2;

  template <std::size_t Rows, std::size_t Vectors>
  HORNBEAM_INLINE static void sum(const Strip& strip, std::size_t row, Lookahead& ahead,
                                  Vec (&sums)[Rows][Vectors]) {
    const float* a = strip.a + row * strip.a_stride;
    const float* b = strip.b;
    std::size_t pairs = strip.depth;
    Vec stored[vectors][rows];
    const std::size_t stride = strip.a_stride * sizeof(float);
    const std::size_t bytes = ahead.pace;
    const char* next = ahead.next;
    // Nothing may be read from here on: a sanitizer would make it a call, which reuses these two.
    register std::size_t pace __asm__("r10") = bytes;
    register Vec* to __asm__("r11") = stored[0];
    __asm__ volatile(
        "{|.att_syntax\n}"
        "lea (%%rsi,%%rdx,2), %%r8\n"
        "add %%rdx, %%r8\n"
        HORNBEAM_EACH_SUM("vpxor %%xmm\\sum, %%xmm\\sum, %%xmm\\sum")
        ".p2align 5\n"
        "2:\n"
        "prefetcht0 (%%rax)\n"
        "prefetcht0 -1(%%rax,%%r10)\n"
        "add %%r10, %%rax\n"
        ".irp step,0,1\n"
        "vmovdqu 32*%c[vectors]*\\step(%%rdi), %%ymm12\n"
        ".if %c[vectors] == 2\n"
        "vmovdqu 64*\\step+32(%%rdi), %%ymm13\n"
        ".endif\n"
        HORNBEAM_ROW(0, "(%%rsi)", 6)
        HORNBEAM_ROW(1, "(%%rsi,%%rdx)", 7)
        HORNBEAM_ROW(2, "(%%rsi,%%rdx,2)", 8)
        HORNBEAM_ROW(3, "(%%r8)", 9)
        HORNBEAM_ROW(4, "(%%r8,%%rdx)", 10)
        HORNBEAM_ROW(5, "(%%r8,%%rdx,2)", 11)
        ".endr\n"
        "add $8, %%rsi\n"
        "add $8, %%r8\n"
        "add $64*%c[vectors], %%rdi\n"
        "sub $2, %%rcx\n"
        "jnz 2b\n"
        HORNBEAM_EACH_SUM("vmovdqu %%ymm\\sum, 32*\\sum(%%r11)")
        "{|.intel_syntax noprefix\n}"
        : "+S"(a), "+D"(b), "+c"(pairs), "+a"(next), "=m"(stored)
        : "d"(stride), "r"(pace), "r"(to), [rows] "n"(Rows),
          [vectors] "n"(Vectors)
        : "r8", "cc", "memory", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
          "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
    ahead.next = next;
    HORNBEAM_UNROLL for (std::size_t r = 0; r < Rows; ++r) {
      HORNBEAM_UNROLL for (std::size_t v = 0; v < Vectors; ++v) sums[r][v] = stored[v][r];
    }
  }
};

#undef HORNBEAM_ROW
#undef HORNBEAM_EACH_SUM
// clang-format on
