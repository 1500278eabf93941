// Keeps the number of the page's calls that are under way in `data-calls`. A call counts until the page has acted on
// its answer, so the number does not touch 0 between one call and the next that it leads to.
{
  const realFetch = fetch;
  let calls = 0;
  const count = (step) => (document.documentElement.dataset.calls = calls += step);

  window.fetch = async (...request) => {
    count(1);
    try {
      const response = await realFetch(...request);
      const text = await response.text();
      response.json = async () => JSON.parse(text); // All that follows is then done before the timer.
      return response;
    } finally {
      setTimeout(() => count(-1));
    }
  };
}
