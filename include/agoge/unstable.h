/* What Agoge's own front ends use besides <agoge/agoge.h>, whose conventions hold here too.
 * Nothing in these headers is promised: any release may change or remove it. */
#pragma once

#include <agoge/agoge.h>
#include <agoge/unstable/capture.h>
#include <agoge/unstable/chart.h>
#include <agoge/unstable/cluster.h>
#include <agoge/unstable/debugger.h>
#include <agoge/unstable/findings.h>
#include <agoge/unstable/igor.h>
#include <agoge/unstable/language.h>
#include <agoge/unstable/look.h>
#include <agoge/unstable/movie.h>
#include <agoge/unstable/painting.h>
#include <agoge/unstable/profile.h>
#include <agoge/unstable/series.h>
#include <agoge/unstable/simulation.h>
#include <agoge/unstable/subject.h>
#include <agoge/unstable/support.h>
#include <agoge/unstable/trend.h>
#include <agoge/unstable/wording.h>
