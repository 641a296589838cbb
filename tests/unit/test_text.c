/* Text: made harmless, matched by patterns, and written as host lists. */
#include "testing.h"

#include "base/parse.h"
#include "topo/select/hostlist.h"
#include "topo/select/pattern.h"
#include "topo/select/regex_guard.h"

#include <string.h>

TEST(foreign_text_becomes_printable_utf8)
{
    static const char *const cases[][2] = {
        {"caf\xc3\xa9 \xe8\x8a\x82", "caf\xc3\xa9 \xe8\x8a\x82"},
        {"\x1b[2J\a\n", "\\x1b[2J\\x07\\x0a"},
        {"\xc2\x9b", "\\xc2\\x9b"},
        {"cut \xe8\x8a", "cut \\xe8\\x8a"},
        {"\xc0\xaf", "\\xc0\\xaf"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *printable = text_printable(cases[i][0]);
        assert_string_equal(printable, cases[i][1]);
        free(printable);
    }
    char four[4];
    TEXT_COPY(four, "a\xe8\x8a\x82");
    assert_string_equal(four, "a");
}

TEST(numbers_are_hex_or_decimal_and_never_wrap)
{
    uint64_t value;
    assert_true(parse_number("010", 100, &value) && value == 10);
    assert_true(parse_number("0X1f", 100, &value) && value == 31);
    assert_true(parse_guid("0002:c903:00a1:b2c1", &value) && value == 0x0002c90300a1b2c1);
    static const char *const bad[] = {
        "", "0x", "-1", "1e3", "18446744073709551616", "0x10000000000000000", "12 3"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(parse_number(bad[i], UINT64_MAX, &value));
}

TEST(patterns_are_globs_with_slurm_ranges)
{
    static const struct {
        const char *pattern, *matches, *misses;
    } cases[] = {
        {"cn[001-512]", "CN512", "cn513"},
        {"cn[001-512]", "cn007", "cn7"},
        {"cn[1-512]", "cn70", "cn070"},
        {"cn[08-100]", "cn100", "cn008"},
        {"cn[1-3,7, 10-12]", "cn11", "cn4"},
        {"r[1-2]n[01-10]-ib", "r2n10-ib", "r3n10-ib"},
        {"cn[1-12]3", "cn123", "cn133"},
        {"gpu*", "gpu", "xgpu"},
        {"*hca-?", "cn1 HCA-1", "cn1 HCA-10"},
        {"rack[a-c]*", "rackB7", "rackd7"},
        {"n[!x]", "ny", "nX"},
        {"?", "\xc3\xa9", "ab"},
        {"n[1-999999999999999999]", "n123456789012", "n0"},
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REQUIRE(pattern_check(cases[i].pattern, &error) &&
                    pattern_matches(cases[i].pattern, cases[i].matches) &&
                    !pattern_matches(cases[i].pattern, cases[i].misses),
                "%s", cases[i].pattern);
    static const char *const bad[] = {"cn[1-",    "cn1]",      "cn[]",   "cn[5-1]",
                                      "cn[1,,2]", "cn[1-2-3]", "cn[[1]]"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        REQUIRE(!pattern_check(bad[i], &error), "%s", bad[i]);
}

TEST(regular_expressions_that_would_blow_up_are_refused)
{
    static const char *const fine[] = {"^cn[0-9]{3}$", "^(gpu|cn)[0-9]+(-ib[01])?$",
                                       "[(]x[]*]",     "a\\.b",
                                       "(ab){2,5}c*",  "[[:digit:]]+"};
    static const char *const refused[] = {
        "(a{200}){200}", "a**",  "(a*)*",    "(a|)+",
        "(a)\\1",        "\\d+", "a{99999}", "((((((((((((a+)+)+)+)+)+)+)+)+)+)+)+)+"};
    Error error;
    for (size_t i = 0; i < COUNT_OF(fine); i++)
        REQUIRE(regex_is_affordable(fine[i], &error), "%s", error.text);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        REQUIRE(!regex_is_affordable(refused[i], &error), "%s", refused[i]);
}

TEST(host_lists_keep_their_padding)
{
    static const char *const names[] = {"cn010", "login", "cn008", "gpu10", "cn009", "gpu9",
                                        "cn009", "cn012", "oss1",  "cn13",  "login", "login1"};
    Strings list = {0};
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ARRAY_PUSH(list, mem_copy_text(names[i]));
    hostlist_add(&text, &list);
    assert_string_equal(text_of(&text), "cn[13,008-010,012],gpu[9-10],login,login1,oss1");
    text_free(&text);
    strings_free(&list);
}

TEST(a_word_longer_than_a_line_gets_its_own)
{
    assert_int_equal(text_first_line("abcdefgh ij", 4), 8);
    assert_int_equal(text_first_line("abcdefgh", 4), 8);
    assert_int_equal(text_first_line("ab c defgh", 4), 4);
}

TEST(a_join_counts_what_it_leaves_out)
{
    Join few = {.last_separator = " or "}, limited = {.limit = 2}, long_one = {0};
    for (int number = 1; number <= 3; number++) {
        join_add(&few, "%d", number);
        join_add(&limited, "%d", number);
    }
    for (int number = 0; number < 100; number++)
        join_add(&long_one, "%098d", number);
    assert_string_equal(join_label(&few).text, "1, 2 or 3");
    assert_string_equal(join_label(&limited).text, "1, 2 and 1 more");
    assert_true(ends_with(join_label(&long_one).text, "05 and 94 more"));
    assert_true(ends_with(label("%0700d", 1).text, "000..."));
}

RUN_TESTS(CASE(a_join_counts_what_it_leaves_out), CASE(a_word_longer_than_a_line_gets_its_own),
          CASE(foreign_text_becomes_printable_utf8),
          CASE(numbers_are_hex_or_decimal_and_never_wrap),
          CASE(patterns_are_globs_with_slurm_ranges),
          CASE(regular_expressions_that_would_blow_up_are_refused),
          CASE(host_lists_keep_their_padding))
