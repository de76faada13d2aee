#include "plan/private.h"
#include <string.h>
extern AgogeSchedule *shim_schedule;
static inline const AgogeStep *SHAPER(const AgogeVariable *v){ for (unsigned i=0;i<shim_schedule->n_tasks;i++) if (shim_schedule->tasks[i].plan==v->plan) return shim_schedule->tasks[i].step; return NULL;}
static inline const AgogeKey *SIZED_BY(const AgogeVariable *v){ return agoge_pipeline_get_value(shim_schedule->pipeline,v->name)->size;}
static inline const AgogeSizesOption *agoge_step_get_given_local(const AgogeStep *step,const AgogeSettings *settings){ const AgogeSizesOption *own = &agoge_settings_get_options_of(settings, step->name ?: "")->local;
    return agoge_sizes_are_set(own) ? own : &agoge_settings_get_options(settings)->local;}
static inline GPtrArray *agoge_schedule_list_results(const AgogeSchedule *s){GPtrArray *r=g_ptr_array_new(); for(guint i=0;i<s->variables->len;i++){AgogeVariable *v=s->variables->pdata[i]; if(s->pipeline->results? g_strv_contains((const char*const*)s->pipeline->results->names,v->name):v->is_written) g_ptr_array_add(r,v);} return r;}
