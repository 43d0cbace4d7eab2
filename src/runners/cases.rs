//! Tells a parametrised test's own name from the name of one of its cases.

use crate::words::regex;

/// Splits the id of one case into the test and the case, such as `t::fee` and `[0.5]`. `None` for a plain test.
///
/// pytest and JUnit 5 write a case in square brackets, NUnit and xUnit write its arguments in round brackets, rstest
/// adds `::case_1`, and Go adds a slash. Jest and Vitest fill the case into a free title, which cannot be split.
pub fn split(id: &str) -> Option<(&str, &str)> {
    let name_start = id.find("::").map_or(0, |at| at + 2);
    let with_case = regex!(
        r"(?s)^(?:([^\[ ]*[^\[ (])\[.*\]|([^( ]+)\(.+\)(?:\[[0-9]+\])?|([^ ]+?)::case_[0-9]+\w*|((?:Test|Fuzz)\w*)/.+)$"
    );
    let found = with_case.captures(&id[name_start..])?;
    Some(id.split_at(name_start + found.iter().skip(1).flatten().next()?.end()))
}

/// A glob for all the cases of the test that `id` is a case of, such as `t::fee[*]`. `None` for a plain test.
pub fn glob(id: &str) -> Option<String> {
    let (test, case) = split(id)?;
    let any = match case.as_bytes().first()? {
        b'[' => "[*]",
        b'(' => "(*",
        b'/' => "/*",
        _ => "::case_*",
    };
    Some(format!("{test}{any}"))
}

#[cfg(test)]
mod tests {
    use super::glob;
    use crate::glob::Pattern;

    #[test]
    fn the_cases_of_each_runner_share_a_glob_that_matches_them() {
        for (id, wanted) in [
            ("tests.test_fees::test_fee[0.5-a b]", "tests.test_fees::test_fee[*]"),
            ("tests.test_fees::test_fee[a::b[0]]", "tests.test_fees::test_fee[*]"),
            ("shop.FeeTest::caps(int)[2]", "shop.FeeTest::caps(int)[*]"),
            ("shop.FeeTest::caps(int, int)[2]", "shop.FeeTest::caps(*"),
            ("Shop.Fees::Caps(days: 3)", "Shop.Fees::Caps(*"),
            ("shop::fees::caps::case_02_long", "shop::fees::caps::case_*"),
            ("example.org/shop::TestCaps/one_day", "example.org/shop::TestCaps/*"),
        ] {
            assert_eq!(glob(id).as_deref(), Some(wanted));
            assert!(Pattern::of_checks(wanted).matches(id), "{id}");
        }
    }

    #[test]
    fn a_plain_test_has_no_cases() {
        for id in [
            "c::a",
            "shop.FeeTest::caps()",
            "a.test.js::fees > caps (at five)",
            "feed/guarded",
            "a.js::keeps [brackets]",
        ] {
            assert_eq!(glob(id), None, "{id}");
        }
    }
}
