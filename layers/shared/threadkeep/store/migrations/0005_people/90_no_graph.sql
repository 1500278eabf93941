-- Large scopes are searched by reading their vectors, which is exact and costs a write nothing.
drop index if exists passages_by_vector;
