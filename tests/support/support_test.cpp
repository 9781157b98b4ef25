#include "device/tacet_crc.h"
#include "support/json.h"
#include "support/memo.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/selection.h"
#include "support/statistics.h"
#include "support/text.h"
#include "testing.h"

using namespace tacet;

namespace {

struct Knobs {
    enum class Mode { slow, fast };
    int bits = 8;
    std::optional<double> saving;
    Mode mode = Mode::slow;
    std::vector<int> hidden{64, 16};
    bool loud = false;

    Settings fields() {
        return {setting({"bits", "", ""}, bits, {2, 16}), setting({"saving", "", ""}, saving, {1, 10}),
                setting({"mode", "", ""}, mode, {{"slow", Mode::slow}, {"fast", Mode::fast}}),
                setting({"hidden", "", ""}, hidden, {1, 99}), setting({"loud", "", ""}, loud)};
    }
};

struct Record {
    Knobs knobs;
    Blob<std::int16_t> weights;
    std::uint8_t small = 0;

    void members(auto&& visit) {
        visit("knobs", knobs);
        visit("weights", weights);
        visit("small", small);
    }
};

} // namespace

class SupportTest : public QObject {
    Q_OBJECT

private slots:
    void bad_settings_name_the_value_and_the_range() {
        Knobs knobs;
        const Settings fields = knobs.fields();
        VERIFY_REFUSED(fields[0].parse("17"), "bits is \"17\", but must be a whole number from 2 to 16");
        VERIFY_REFUSED(fields[0].parse("2.5"), "whole number");
        VERIFY_REFUSED(fields[1].parse("nan"), "saving is");
        VERIFY_REFUSED(fields[2].parse("quick"), "one of slow, fast");
        QCOMPARE(knobs.bits, 8);
    }

    void arguments_list_what_differs() {
        Knobs defaults;
        Knobs knobs{.saving = 2.5, .hidden = {8, 4}, .loud = true};
        QCOMPARE(join(settings_to_arguments(knobs.fields(), defaults.fields()), " "),
                 "--saving 2.5 --hidden 8,4 --loud");
    }

    void json_round_trips_and_checks_ranges() {
        QJsonObject json = to_json(Record{{.mode = Knobs::Mode::fast}, {-300, 7}, 200}).toObject();
        const auto record = from_json<Record>(json);
        QCOMPARE(record.knobs.mode, Knobs::Mode::fast);
        QCOMPARE(record.weights, (Blob<std::int16_t>{-300, 7}));
        json["small"] = 256;
        VERIFY_REFUSED(from_json<Record>(json), "small: expected a whole number");
    }

    void text_stays_text() {
        QCOMPARE(csv_field("=1+1"), "'=1+1");
        QCOMPARE(csv_field("-1"), "-1");
        QCOMPARE(csv_field("a,\"b\""), "\"a,\"\"b\"\"\"");
        QCOMPARE(shell_word("it's $HOME"), "'it'\\''s $HOME'");
    }

    void parallel_for_runs_each_task_once_and_rethrows() {
        std::vector<int> runs(1000);
        parallel_for(runs.size(), 4, [&](std::size_t index) { ++runs[index]; });
        QCOMPARE(runs, std::vector<int>(1000, 1));
        parallel_for(100, 3, [&](std::size_t outer) {
            parallel_for(10, 2, [&](std::size_t inner) { ++runs[10 * outer + inner]; });
        });
        QCOMPARE(runs, std::vector<int>(1000, 2));
        VERIFY_REFUSED(parallel_for(8, 4, [](std::size_t) { throw InputError("no"); }), "no");
    }

    void a_paired_verdict_is_wrong_one_time_in_twenty() {
        Random random(1);
        for (const std::size_t pairs : {2U, 3U, 5U, 12U, 30U}) {
            std::vector<double> first(pairs);
            std::vector<double> second(pairs);
            int claims = 0;
            for (int trial = 0; trial < 4000; ++trial) {
                for (std::size_t pair = 0; pair < pairs; ++pair) {
                    second[pair] = 10 * random.normal();
                    first[pair] = second[pair] + random.normal();
                }
                claims += std::abs(paired_verdict(first, second));
            }
            QVERIFY2(claims > 150 && claims < 250, qPrintable(QString::number(claims)));
        }
        QCOMPARE(paired_verdict(std::array{2.0, 7.1, 4.0}, std::array{1.0, 6.0, 3.1}), 1);
        QCOMPARE(paired_verdict(std::array{9.0}, std::array{1.0}), 0);
    }

    void selection_takes_the_first_within_the_tolerance_of_the_best_mean() {
        Random random(5);
        for (int trial = 0; trial < 300; ++trial) {
            std::vector<std::array<double, 3>> scores(1 + random.below(7));
            std::vector<double> means;
            for (auto& folds : scores) {
                std::ranges::generate(folds, [&] { return random.uniform(); });
                means.push_back((folds[0] + folds[1] + folds[2]) / 3);
            }
            const double tolerance = 0.2 * random.uniform();
            const double best = std::ranges::max(means);
            const auto ranking = select_candidates(
                scores.size(), {.folds = 3, .tolerance = tolerance, .threads = 1 + trial % 3},
                [&](std::size_t index, int fold) { return scores[index][fold]; });
            QCOMPARE(ranking.size(), scores.size());
            QCOMPARE(means[ranking.front().index],
                     *std::ranges::find_if(means, [&](double mean) { return mean >= best - tolerance; }));
        }
    }

    void selection_spends_no_more_folds_on_the_hopeless() {
        const std::array scores{0.5, 0.9, std::nan(""), 0.88};
        std::array<int, 4> calls{};
        const auto ranking =
            select_candidates(scores.size(), {.folds = 3, .hopeless = 0.1}, [&](std::size_t index, int) {
                ++calls[index];
                return scores[index];
            });
        QCOMPARE(calls, (std::array{1, 3, 1, 3}));
        QCOMPARE(ranking.size(), 3U);
        QCOMPARE((std::array{ranking[0].index, ranking[1].index, ranking[2].index}),
                 (std::array<std::size_t, 3>{1, 3, 0}));
    }

    void a_memo_computes_once_forgets_the_oldest_and_keeps_no_failure() {
        Memo<int> memo(2);
        std::atomic<int> computed = 0;
        const auto get = [&](const char* key) { return *memo.get(key, [&] { return ++computed; }); };
        parallel_for(16, 4, [&](std::size_t) { get("a"); });
        QCOMPARE(computed.load(), 1);
        QCOMPARE((std::array{get("b"), get("a"), get("c"), get("a"), get("b")}), (std::array{2, 1, 3, 1, 4}));
        QVERIFY_THROWS_EXCEPTION(JobError, memo.get("d", []() -> int { throw JobError("It failed."); }));
        QCOMPARE(get("d"), 5);
    }

    void quantiles_and_lists_keep_to_their_ends() {
        QCOMPARE((std::array{quantile(std::vector{4, 1, 3, 2}, 0), quantile(std::vector{4, 1, 3, 2}, 0.5),
                             quantile(std::vector{4, 1, 3, 2}, 1)}),
                 (std::array{1, 3, 4}));
        QCOMPARE(listed({"a", "b"}, 2), "a, b");
        QCOMPARE(listed({"a", "b", "c", "d"}, 2), "a, b and 2 more");
    }

    void crc_gives_the_published_check_value() {
        QCOMPARE(tacet_crc16(0xFFFF, reinterpret_cast<const std::uint8_t*>("123456789"), 9), 0x29B1);
    }
};

QTEST_GUILESS_MAIN(SupportTest)
#include "support_test.moc"
