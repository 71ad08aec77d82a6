// A sign-in ends in another tab, or with the server. Loading the page again then asks for it.
if (!window.sipBenchSignIn) {
  const check = async () => {
    if (document.hidden) return;
    const answer = await fetch("_stcore/host-config", { cache: "no-store" }).catch(() => null);
    if (answer?.status === 401) location.reload();
  };
  window.sipBenchSignIn = setInterval(check, 2000);
  document.addEventListener("visibilitychange", check);
}
