from kairoseq.analyses.driver import analyse_study as analyse

__all__ = ["analyse"]
