import matplotlib.dates as dates
import matplotlib.pyplot as plt
import pandas as pd

hours = pd.read_csv("latency.csv", parse_dates=["time"], index_col="time")

figure, axes = plt.subplots(figsize=(9, 5), layout="constrained")
for name, colour, lift in (("50", "tab:blue", -3), ("95", "tab:purple", -2), ("99", "tab:red", 5)):
    times = hours[f"p{name}"]
    axes.plot(times, color=colour, gid=f"line-{name}")
    end = times.index[-1], times.iloc[-1]
    axes.annotate(
        f"p{name}", end, (6, lift), textcoords="offset points", va="center", color=colour, gid=f"label-{name}"
    )
axes.axhline(500, color="dimgrey", linestyle="--", gid="target")
axes.text(hours.index[0], 525, "Target 500 ms")
peak = hours.p99.idxmax(), hours.p99.max()
axes.plot(*peak, "o", color="tab:red")
axes.annotate(f"Peak {peak[1]} ms", peak, (-10, -3), textcoords="offset points", ha="right", gid="peak")
axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))
axes.set(title="Checkout latency", ylabel="Latency (ms)", ylim=0)
axes.spines[["top", "right"]].set_visible(False)
