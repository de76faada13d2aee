/* agoge-mpi: `agoge run` over the ranks of an MPI job. Rank 0 speaks for all. */
#include <mpi.h>
#include <stdio.h>

#include "../cli/terminal.h"

/* A failure that all ranks share, such as a missing file, should be told once. */
#define PATIENCE_US (3 * G_USEC_PER_SEC)
#define POLL_US 1000
/* MPI counts in int. */
#define LARGEST_MESSAGE ((size_t)1 << 30)

static const char usage[] = "Usage: mpirun -n N agoge-mpi run FILE [SETTINGS]\n\n"
                            "Splits a kernel or a project over the ranks, one device each.\n"
                            "The settings are those of `agoge run`; see agoge --help.\n";

typedef struct {
    int rank;
    int status;
} Verdict;

static void exchange(const AgogeTransfer *transfers, size_t count, void *unused)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(MPI_Request));

    for (const AgogeTransfer *transfer = transfers; transfer < transfers + count; transfer++) {
        for (size_t done = 0; done < transfer->size; done += LARGEST_MESSAGE) {
            char *data = (char *)transfer->data + done;
            int size = (int)MIN(transfer->size - done, LARGEST_MESSAGE);
            MPI_Request request;
            if (transfer->is_outgoing)
                MPI_Isend(data, size, MPI_BYTE, (int)transfer->peer, 0, MPI_COMM_WORLD, &request);
            else
                MPI_Irecv(data, size, MPI_BYTE, (int)transfer->peer, 0, MPI_COMM_WORLD, &request);
            g_array_append_val(requests, request);
        }
    }
    MPI_Waitall((int)requests->len, (MPI_Request *)requests->data, MPI_STATUSES_IGNORE);
}

static void all_gather(const void *own, void *all, size_t size, void *unused)
{
    MPI_Allgather(own, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD);
}

/* MPI_COMM_WORLD as a cluster. MPI ends the job by itself if a transfer fails. */
static AgogeCluster open_cluster(void)
{
    int rank;
    int n_ranks;
    int rank_in_node;
    MPI_Comm node;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_in_node);
    MPI_Comm_free(&node);
    return (AgogeCluster){rank, n_ranks, rank_in_node, exchange, all_gather};
}

/* Ranks that wait in a transfer never arrive here, so one that has failed waits only so long. False
 * if it gave up; otherwise `first` is the lowest rank that failed, or one with status 0. */
static bool meet(MPI_Comm meeting, const AgogeCluster *cluster, const GError *error, Verdict *first)
{
    bool is_cause = error && error->code != AGOGE_ERROR_CANCELLED;
    /* Static, since MPI may still use it after this function has given up. */
    static Verdict own;
    gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
    MPI_Request request;
    int is_complete = 0;

    own = (Verdict){(int)(is_cause ? cluster->rank : cluster->n_ranks),
                    is_cause ? agoge_error_get_exit_status(error) : 0};
    MPI_Iallreduce(&own, first, 1, MPI_2INT, MPI_MINLOC, meeting, &request);
    while (MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_complete) {
        if (is_cause && g_get_monotonic_time() > deadline)
            return false;
        g_usleep(POLL_US);
    }
    return true;
}

static AgogeSettings *read_words(char **words, GError **error)
{
    if (g_strcmp0(*words, "run") != 0) {
        g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                            "the command is: mpirun -n N agoge-mpi run FILE [SETTINGS]");
        return NULL;
    }

    AgogeSettings *settings = agoge_settings_parse("run", (const char *const *)words + 1, error);
    if (!settings)
        return NULL;
    agoge_settings_set_make_up_values(settings, false);
    if (agoge_settings_get(settings, "watch")) {
        g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                            "--watch does not work under MPI");
        g_clear_pointer(&settings, agoge_settings_free);
    }
    return settings;
}

static void report_failure(CliTerminal *terminal, const AgogeCluster *cluster,
                           const AgogeResult *result, GError **error)
{
    if (cluster->rank > 0)
        g_prefix_error(error, "rank %u on %s: ", cluster->rank, g_get_host_name());
    cli_terminal_finish(terminal, result, NULL, *error);
}

static int run(char **words, MPI_Comm meeting)
{
    AgogeCluster cluster = open_cluster();
    CliTerminal terminal = {g_strv_contains((const char *const *)words, "--json"),
                            .is_quiet = cluster.rank > 0};
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings = read_words(words, &error);
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = settings ? agoge_job_new(session, settings) : NULL;

    if (job) {
        agoge_job_set_cluster(job, &cluster);
        agoge_job_set_listener(job, cli_terminal_show_event, &terminal);
        agoge_job_run(job, &error);
    }

    const AgogeResult *result = job ? agoge_job_get_result(job) : NULL;
    Verdict first;
    if (!meet(meeting, &cluster, error, &first)) {
        report_failure(&terminal, &cluster, result, &error);
        MPI_Abort(MPI_COMM_WORLD, agoge_error_get_exit_status(error));
    }
    if (first.status == 0 && cluster.rank == 0)
        cli_terminal_finish(&terminal, result, agoge_result_to_text, NULL);
    else if (first.rank == (int)cluster.rank)
        report_failure(&terminal, &cluster, result, &error);
    return first.status;
}

int main(int argc, char **argv)
{
    if (g_strv_contains((const char *const *)argv, "--help")) {
        fputs(usage, stdout);
        return 0;
    }
    if (g_strcmp0(argv[1], "--version") == 0) {
        printf("agoge-mpi %s\n", agoge_get_version());
        return 0;
    }

    int provided;
    MPI_Comm meeting;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &meeting);
    int status = run(argv + 1, meeting);
    MPI_Finalize();
    return status;
}
