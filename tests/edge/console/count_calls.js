// Keeps the number of the page's calls that are under way in `data-calls`. A call counts until the page has acted on
// its answer, so the number does not touch 0 between one call and the next that it leads to.
{
  const realFetch = fetch;
  let calls = 0;
  const count = (step) => (document.documentElement.dataset.calls = calls += step);

  function countedUntilItsEnd(response) {
    count(1);
    const reader = response.body.getReader();
    async function read() {
      let part;
      try {
        return (part = await reader.read());
      } finally {
        const isLast = !part || part.done || new TextDecoder().decode(part.value).includes("event: error");
        if (isLast) setTimeout(() => count(-1));
      }
    }
    return { ok: true, body: { getReader: () => ({ read }) } };
  }

  window.fetch = async (...request) => {
    count(1);
    try {
      const response = await realFetch(...request);
      if (response.headers.get("Content-Type") === "text/event-stream") return countedUntilItsEnd(response);
      const text = await response.text();
      response.json = async () => JSON.parse(text); // All that follows is then done before the timer.
      response.text = async () => text;
      return response;
    } finally {
      setTimeout(() => count(-1));
    }
  };
}
