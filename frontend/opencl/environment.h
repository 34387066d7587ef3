/* The environment variables through which `gcnsim exec` and the OpenCL driver talk. */
#ifndef FRONTEND_OPENCL_ENVIRONMENT_H
#define FRONTEND_OPENCL_ENVIRONMENT_H

/* Settings, as on a scene's "# gcnsim:" line. */
#define OPTIONS_VARIABLE "GCNSIM_OPTIONS"

/* A file that gets a digit, the exit status, for each fault or launch with findings. */
#define STATUS_VARIABLE "GCNSIM_STATUS_FILE"

/* What to write when the program ends: the options of the same names. */
#define JSON_VARIABLE "GCNSIM_JSON"
#define PROFILE_VARIABLE "GCNSIM_PROFILE"
#define TRACE_VARIABLE "GCNSIM_TRACE"
#define TIMELINE_VARIABLE "GCNSIM_TIMELINE"

#endif
